#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace saltus::testing {

struct Outcome {
  int exit_code;
  std::string out;
  std::string errors;
};

/// A temporary folder in which to use the program as a user does.
class Sandbox {
 public:
  Sandbox();
  Sandbox(const Sandbox&) = delete;
  Sandbox& operator=(const Sandbox&) = delete;
  ~Sandbox() { std::filesystem::remove_all(path_); }

  const std::filesystem::path& path() const { return path_; }
  void write(const std::string& name, const std::string& bytes) const;
  std::string read(const std::string& name) const;

  /// Runs a bash command here, with `saltus` on the path and no display.
  Outcome shell(const std::string& command) const;
  /// Saves the text as model.acm and runs it.
  Outcome run(const std::string& model, const std::string& options = "") const;

 private:
  std::filesystem::path path_;
};

std::string read_file(const std::filesystem::path& path);
std::vector<std::string> lines_of(const std::string& text);
std::string repeated(const std::string& text, int count);
/// A program that is one `model Main`.
std::string main_model(const std::string& initially, const std::string& always = "");

}  // namespace saltus::testing
