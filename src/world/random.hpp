#pragma once

#include <cstdint>
#include <span>

#include "tape/op.hpp"

namespace saltus {

/// L'Ecuyer's combined generator of 1988, which Acumen's `rand()` reads.
struct LecuyerState {
  std::int64_t first = 1;
  std::int64_t second = 1;

  /// Keeps the left half and returns the right one.
  LecuyerState split();
  /// The number in [0, 1] that the state gives after so many steps. The state stays as it is.
  double number_after(std::uint64_t steps) const;
};

/// One object's own sequence of draws (SplitMix64). It depends on the seed and the object's id alone, so adding an
/// object changes no other's numbers.
class RandomStream {
 public:
  RandomStream() = default;
  RandomStream(std::uint64_t seed, std::span<const std::uint32_t> id);

  std::uint64_t next();
  void skip(std::uint64_t numbers) { state_ += numbers * random_increment; }
  /// The halves of its state, as Op::Random takes them.
  double high() const { return static_cast<std::int32_t>(state_ >> 32); }
  double low() const { return static_cast<std::int32_t>(state_); }

 private:
  std::uint64_t state_ = 0;
};

/// Sorting siblings by this gives the order of `children` in the class dialect: a hash of the id, five bits at a time.
std::uint64_t scrambled_rank(std::span<const std::uint32_t> id);

}  // namespace saltus
