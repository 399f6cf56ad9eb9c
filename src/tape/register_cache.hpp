#pragma once

#include <array>
#include <functional>
#include <optional>

#include "tape/tape.hpp"

namespace saltus {

/// Decides which of a tape's registers the processor holds in its own, while the tape is translated in order.
/// It gives up the value that is needed last, and stores a temporary only if that is read again after it is given up.
class RegisterCache {
 public:
  static constexpr int size = 14;
  /// Emits a store from one of the processor's registers to one of the tape's.
  using Store = std::function<void(int, Register)>;

  RegisterCache(const Tape& tape, Store store);

  std::optional<int> find(Register r) const;
  /// Where to load an operand of the instruction at this position.
  int admit_operand(std::size_t position, Register r);
  /// Says that an instruction has all its operands at hand.
  void pass_operands(std::size_t position);
  /// Where to put its result. That may be the place of an operand.
  int admit_result(std::size_t position);
  /// Says that the result is there.
  void finish_result(int place);
  /// Stores all that is still needed, before a call.
  void flush();
  /// After a call.
  void forget() { places_ = {}; }

 private:
  static constexpr std::uint32_t never = ~std::uint32_t{0};

  struct Place {
    Register held = no_register;
    std::uint32_t next_read = never;
    bool unsaved = false;
  };
  /// When the values that an instruction touches are next read.
  struct Future {
    std::uint32_t result = never;
    std::array<std::uint32_t, 3> operands{never, never, never};
  };

  int admit(Place place);
  void save(int place);

  const Tape& tape_;
  Store store_;
  std::vector<Future> futures_;
  std::array<Place, size> places_{};
};

}  // namespace saltus
