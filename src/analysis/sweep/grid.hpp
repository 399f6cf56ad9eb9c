#pragma once

#include <string>
#include <vector>

namespace saltus {

/// Every row of a sweep is kept in memory.
inline constexpr std::size_t most_runs = 5'000'000;

/// The values of `LO:STEP:HI` or `A,B,C`, each as `--set` would take it. Throws an Error.
std::vector<std::string> expand_values(const std::string& text);

/// The lengths of a sweep's axes. Runs are numbered from 0, with the last axis changing fastest.
struct Grid {
  std::vector<std::size_t> lengths;

  /// Throws an Error if there are too many.
  std::size_t runs() const;
  /// The position of a run on each axis.
  std::vector<std::size_t> positions(std::size_t run) const;
};

/// Every `count`th run from run `index`, so that a slow corner of the grid is shared out too.
struct Shard {
  std::size_t index = 0;
  std::size_t count = 1;

  /// "I/N". Throws an Error.
  static Shard parse(std::string_view text);
  /// This task's place in a Slurm job array, or else the whole. Throws an Error.
  static Shard from_environment();
  bool has(std::size_t run) const { return run % count == index; }
};

}  // namespace saltus
