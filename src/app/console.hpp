#pragma once

#include <atomic>
#include <memory>

#include "base/diagnostic.hpp"

namespace saltus {

/// Standard error, shared by messages and a line of progress.
class Console {
 public:
  Console();
  ~Console() { clear_progress(); }

  /// Leaves out a warning that has been given for the same place, and stops after many.
  void show(const Diagnostic& diagnostic);
  void show(const Diagnostics& diagnostics);
  /// Keeps a program alive, so that an Error that escapes its command can still quote the source.
  void keep(std::shared_ptr<const void> program) { kept_.push_back(std::move(program)); }
  void show_line(std::string_view line);
  /// Only on a terminal. Replaces the last one.
  void show_progress(std::string_view line);
  void clear_progress();

 private:
  bool terminal_;
  bool has_progress_ = false;
  Diagnostics warnings_;
  std::vector<std::shared_ptr<const void>> kept_;
};

/// As in "[=====     ] 5 of 10".
std::string progress_bar(std::size_t done, std::size_t total);

/// Writes to standard output. Throws an Error if that fails.
void print(std::string_view text);

/// From now on, Ctrl-C sets the flag that this returns, and another some seconds later ends the process.
const std::atomic<bool>& catch_interrupts();

}  // namespace saltus
