#pragma once

#include <optional>
#include <span>
#include <string_view>

namespace saltus {

/// A file that the build put inside the program: the browser pages, and everything under "models/".
struct EmbeddedFile {
  std::string_view name;
  std::string_view content;
};

std::span<const EmbeddedFile> embedded_files();

inline std::optional<std::string_view> embedded_file(std::string_view name) {
  for (const EmbeddedFile& file : embedded_files()) {
    if (file.name == name) return file.content;
  }
  return std::nullopt;
}

}  // namespace saltus
