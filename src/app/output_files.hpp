#pragma once

#include <deque>
#include <set>

#include "output/output_file.hpp"
#include "program/program.hpp"

namespace saltus {

/// The files that a command writes. All are opened before any is emptied, so a refusal destroys nothing.
class OutputFiles {
 public:
  /// Refuses to write over this file.
  void protect(const std::string& path) { inputs_.insert(canonical_path(path)); }
  void protect_sources(const Program& program);

  /// Null for an empty path. Throws an Error.
  OutputFile* open(const std::string& path);
  void begin();
  /// Flushes them, and gives a message for each that could not be written.
  Diagnostics finish();
  bool empty() const { return files_.empty(); }

 private:
  std::set<std::string> inputs_;
  std::set<std::string> outputs_;
  std::deque<OutputFile> files_;
};

}  // namespace saltus
