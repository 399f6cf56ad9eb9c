#include "base/browser.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <unistd.h>

#include <cstdlib>

namespace saltus {

bool open_in_browser(const std::string& url_or_path) {
  if (!std::getenv("DISPLAY") && !std::getenv("WAYLAND_DISPLAY")) return false;
  std::string opener = "xdg-open";
  std::string target = url_or_path;
  char* const arguments[] = {opener.data(), target.data(), nullptr};

  posix_spawn_file_actions_t silence;
  posix_spawn_file_actions_init(&silence);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    posix_spawn_file_actions_addopen(&silence, stream, "/dev/null", O_RDWR, 0);
  }
  pid_t child = 0;
  const int error = posix_spawnp(&child, opener.c_str(), &silence, nullptr, arguments, environ);
  posix_spawn_file_actions_destroy(&silence);
  return error == 0;
}

}  // namespace saltus
