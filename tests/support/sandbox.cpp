#include "support/sandbox.hpp"

#include <sys/wait.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace saltus::testing {

namespace fs = std::filesystem;

Sandbox::Sandbox() {
  std::string pattern = fs::temp_directory_path() / "saltus-test-XXXXXX";
  if (!::mkdtemp(pattern.data())) throw std::runtime_error("cannot make " + pattern);
  path_ = pattern;
}

void Sandbox::write(const std::string& name, const std::string& bytes) const {
  fs::create_directories((path_ / name).parent_path());
  std::ofstream(path_ / name, std::ios::binary) << bytes;
}

std::string Sandbox::read(const std::string& name) const { return read_file(path_ / name); }

Outcome Sandbox::shell(const std::string& command) const {
  write(".command", "unset DISPLAY WAYLAND_DISPLAY BROWSER\nexport TMPDIR=$PWD PATH=\"" +
                        fs::path(SALTUS_PROGRAM).parent_path().string() + ":$PATH\"\n" + command + '\n');
  const int status = std::system(("cd '" + path_.string() + "' && bash .command </dev/null >.out 2>.errors").c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read(".out"), read(".errors")};
}

Outcome Sandbox::run(const std::string& model, const std::string& options) const {
  write("model.acm", model);
  return shell("saltus run model.acm " + options);
}

std::string read_file(const fs::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

std::string repeated(const std::string& text, int count) {
  std::string all;
  for (int i = 0; i < count; ++i) all += text;
  return all;
}

std::string main_model(const std::string& initially, const std::string& always) {
  return "model Main(simulator) =\ninitially " + initially + "\nalways " + always + '\n';
}

}  // namespace saltus::testing
