#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "studio/workspace.hpp"

namespace saltus::studio {

enum class Job { check, run, linearize };

/// The arguments of `saltus` that do a job as the page asked, to be run in the workspace's root with the model's
/// text as input. Nothing in the request can become an option of its own.
std::vector<std::string> job_arguments(Job job, const nlohmann::json& request, const Workspace& workspace);

}  // namespace saltus::studio
