#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/embedded.hpp"

namespace saltus::studio {

struct Example {
  /// Starts with "builtin:".
  std::string path;
  std::string title;
};

/// The models among `files` that can be run, other than the standard library, in order of their paths.
std::vector<Example> gallery(std::span<const EmbeddedFile> files);

}  // namespace saltus::studio
