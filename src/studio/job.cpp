#include "studio/job.hpp"

#include <nlohmann/json.hpp>

#include "base/files.hpp"
#include "studio/refusal.hpp"

namespace saltus::studio {
namespace {

std::string model_argument(const std::string& path, const Workspace& workspace) {
  if (path.starts_with(builtin_prefix)) return path;
  workspace.resolve(path);
  return path.starts_with('-') ? "./" + path : path;
}

/// A whole number stays one, because models can tell 1 from 1.0.
std::string number_argument(const nlohmann::json& value) {
  if (!value.is_number()) throw Refusal(Status::bad_request, "A setting must be a number.");
  return value.dump();
}

}  // namespace

std::vector<std::string> job_arguments(Job job, const nlohmann::json& request, const Workspace& workspace) {
  std::vector<std::string> arguments{job == Job::check ? "check"
                                     : job == Job::run ? "run"
                                                       : "linearize",
                                     model_argument(request.at("path"), workspace), "--stdin",
                                     "--root=" + workspace.root().string(), job == Job::run ? "--trace=-" : "--json"};
  if (job == Job::check) return arguments;

  for (const nlohmann::json& setting : request.value("set", nlohmann::json::array())) {
    const nlohmann::json& value = setting.at("value");
    // JavaScript writes 2.0 as 2, so the page says which it means.
    const std::string text = number_argument(value) + (value.is_number_integer() && !setting.at("integer") ? ".0" : "");
    arguments.push_back("--set=" + setting.at("name").get<std::string>() + "=" + text);
  }
  if (request.contains("method")) arguments.push_back("--method=" + request["method"].get<std::string>());
  const auto add_number = [&](const char* key, const std::string& option) {
    if (request.contains(key)) arguments.push_back(option + "=" + number_argument(request[key]));
  };
  if (job == Job::linearize) {
    add_number("at", "--at");
  } else {
    add_number("endTime", "--end-time");
    add_number("every", "--every");
  }
  return arguments;
}

}  // namespace saltus::studio
