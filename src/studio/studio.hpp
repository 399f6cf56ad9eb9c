#pragma once

#include <filesystem>

namespace saltus {

struct StudioOptions {
  /// The folder to work in, or a model to open in its folder. Empty means the current folder.
  std::filesystem::path target;
  /// 0 picks a free port.
  int port = 0;
  bool open = true;
};

/// Prints the studio's address and serves it until the process is stopped. Returns an exit code if it cannot.
int serve_studio(const StudioOptions& options);

}  // namespace saltus
