#pragma once

#include <atomic>
#include <functional>
#include <string>

namespace saltus {

struct Isolated {
  enum class End { Returned, OutOfTime, Crashed };

  End end;
  /// What the work returned, or why it crashed.
  std::string text;
  double seconds;
};

/// Does each piece of work in a process of its own, so that no crash or hang can take the others along.
/// At the time limit the work's flag is set, and a second later its process is ended. The caller must have one thread.
void run_isolated(std::size_t count, std::size_t jobs, double time_limit,
                  const std::function<std::string(std::size_t, const std::atomic<bool>&)>& work,
                  const std::function<void(std::size_t, const Isolated&)>& done);

}  // namespace saltus
