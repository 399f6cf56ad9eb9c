#pragma once

#include <filesystem>
#include <fstream>
#include <string>

#include "studio/access.hpp"

namespace saltus::studio {

/// A temporary folder that holds the studio's folder, "work", and whatever must stay out of its reach.
class Folder {
 public:
  Folder() { std::filesystem::create_directories(path_ / "work"); }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() { std::filesystem::remove_all(path_); }

  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }

  void write(const std::string& name, const std::string& bytes) const {
    std::filesystem::create_directories((path_ / name).parent_path());
    std::ofstream(path_ / name, std::ios::binary) << bytes;
  }

  std::string read(const std::string& name) const {
    std::ifstream stream(path_ / name, std::ios::binary);
    return {std::istreambuf_iterator<char>(stream), {}};
  }

 private:
  std::filesystem::path path_ =
      std::filesystem::canonical(std::filesystem::temp_directory_path()) / ("saltus-test-" + new_token());
};

}  // namespace saltus::studio
