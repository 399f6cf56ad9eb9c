#include "studio/workspace.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <fstream>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "studio/access.hpp"
#include "studio/descriptor.hpp"
#include "studio/refusal.hpp"

namespace saltus::studio {
namespace {

namespace fs = std::filesystem;

/// The studio may be started in a home folder, which is too large to walk to the end.
constexpr std::size_t max_entries_visited = 20'000;

bool is_model(const fs::path& path) { return equal_ignoring_case(path.extension().string(), ".acm"); }

std::string read_bytes(const fs::path& file, const std::string& path) {
  if (!fs::is_regular_file(file)) throw Refusal(Status::not_found, fmt::format("There is no file {}.", path));
  if (fs::file_size(file) > Limits{}.file_size) {
    throw Refusal(Status::too_large, fmt::format("{} is too large to be a model.", path));
  }
  std::ifstream stream(file, std::ios::binary);
  if (!stream) throw Refusal(Status::forbidden, fmt::format("{} cannot be read.", path));
  return {std::istreambuf_iterator<char>(stream), {}};
}

std::string version_of(const std::string& bytes) { return fmt::format("{:x}", std::hash<std::string>{}(bytes)); }

std::string with_windows_line_ends(const std::string& text) {
  std::string converted;
  for (const char character : text) {
    if (character == '\n') converted += '\r';
    converted += character;
  }
  return converted;
}

/// Whatever goes wrong, the file is afterwards either all old or all new.
void replace_file(const fs::path& file, const std::string& bytes) {
  const bool existed = fs::exists(file);
  // Renaming would succeed even over a file that its owner made read-only.
  if (existed) checked(access(file.c_str(), W_OK));
  fs::create_directories(file.parent_path());
  const fs::path draft = file.parent_path() / (".saltus-" + new_token());
  try {
    const Descriptor output(open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    if (existed) fs::permissions(draft, fs::status(file).permissions());
    output.write_all(bytes);
    checked(fsync(output.number()));
    fs::rename(draft, file);
  } catch (const std::system_error&) {
    unlink(draft.c_str());
    throw;
  }
}

}  // namespace

Workspace::Workspace(const fs::path& target) : root_(fs::weakly_canonical(fs::current_path() / target / "")) {
  if (!root_.has_filename()) root_ = root_.parent_path();
  if (!fs::is_directory(root_) && is_model(root_)) {
    first_model_ = root_.filename();
    root_ = root_.parent_path();
  }
  if (!fs::is_directory(root_)) {
    throw std::runtime_error(fmt::format("`{}` is neither a folder nor an .acm file in one", target.string()));
  }
}

std::vector<std::string> Workspace::models() const {
  std::vector<std::string> models;
  std::size_t visited = 0;
  // Breadth first, so that the nearest models are found even if the walk is cut short.
  for (std::deque<fs::path> folders{root_}; !folders.empty(); folders.pop_front()) {
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(folders.front(), ignored)) {
      if (++visited > max_entries_visited) break;
      if (entry.path().filename().string().starts_with('.')) continue;
      if (entry.is_directory(ignored) && !entry.is_symlink(ignored)) folders.push_back(entry.path());
      if (is_model(entry) && entry.is_regular_file(ignored) && contains(fs::canonical(entry, ignored))) {
        models.push_back(entry.path().lexically_relative(root_));
      }
    }
  }
  std::ranges::sort(models);
  return models;
}

fs::path Workspace::resolve(const std::string& path) const {
  const fs::path relative(path);
  // With ".." after a folder that does not exist, `weakly_canonical` would leave later links unresolved.
  const bool climbs = std::ranges::count(relative, "..") > 0;
  std::error_code error;
  fs::path file = fs::weakly_canonical(root_ / relative, error);
  // A link that is left after that is one whose target is missing.
  if (climbs || relative.is_absolute() || error || !contains(file) || fs::is_symlink(file, error)) {
    throw Refusal(Status::forbidden, fmt::format("{} is not inside the studio's folder.", path));
  }
  if (!is_model(file) || path.find('\0') != std::string::npos) {
    throw Refusal(Status::forbidden, "The name of a model must end in .acm.");
  }
  return file;
}

Document Workspace::read(const std::string& path) const {
  const std::string bytes = read_bytes(resolve(path), path);
  return {decode_text(bytes), version_of(bytes)};
}

std::string Workspace::save(const std::string& path, std::string text, const std::string& version) const {
  const fs::path file = resolve(path);
  if (fs::exists(file)) {
    const std::string old = read_bytes(file, path);
    if (version_of(old) != version) {
      throw Refusal(Status::conflict, path + (version.empty() ? " already exists." : " has changed on disk."));
    }
    if (old.find("\r\n") != std::string::npos) text = with_windows_line_ends(text);
  }
  try {
    replace_file(file, text);
  } catch (const std::system_error& error) {
    throw Refusal(Status::failed, fmt::format("{} could not be saved: {}.", path, error.code().message()));
  }
  return version_of(text);
}

bool Workspace::contains(const fs::path& resolved) const {
  return std::ranges::mismatch(root_, resolved).in1 == root_.end();
}

}  // namespace saltus::studio
