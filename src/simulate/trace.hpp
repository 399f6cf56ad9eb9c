#pragma once

#include "simulate/layout.hpp"
#include "tape/execute.hpp"

namespace saltus {

/// A recorded pass: a function from the slots of one layout to those of the next. It applies to any cluster with that
/// layout for which its graph's guards hold.
struct Trace {
  struct Write {
    std::uint32_t slot;
    Term term;
    /// Whether an assignment targets the field, and not just an equation.
    bool assigned;
  };
  /// Writes to consecutive slots.
  struct Stretch {
    std::uint32_t first_slot;
    std::uint32_t count;
  };
  struct Act {
    const Statement* statement;
    std::uint32_t member;
    int field;
    /// The decision on which it is active, if it is not always.
    std::optional<std::uint32_t> decision{};
    /// For an assignment: the writes in which a new value is a jump, as it is outside the simulator and the display.
    std::uint32_t first_reset = 0;
    std::uint32_t end_of_resets = 0;

    bool is_active(std::span<const double> decisions) const { return !decision || decisions[*decision] != 0; }
  };
  /// A member's random stream, whose state is two further inputs.
  struct Stream {
    std::uint32_t member;
    Term taken;
  };
  struct State {
    /// An alias of `slot`'s input. In rates and writes it stands for the value during and after the step.
    Term term;
    Term rate;
    std::uint32_t slot;
    bool follows_higher;
    Act origin;
  };

  std::vector<Term> write_terms() const;
  /// For each slot, whether a write, a rate, a decision or a guard depends on it.
  std::vector<bool> slots_read() const;
  /// Whether each guard of a trace with the same layout is one of this one's.
  bool implies(const Trace& other) const;
  /// Puts values for the writes into slots, which then have the next layout.
  void store(std::span<const double> values, std::vector<double>& slots) const {
    if (next_layout != layout) slots.resize(next_layout->slots);
    for (const Stretch& stretch : stretches) {
      copy_few(values.first(stretch.count), &slots[stretch.first_slot]);
      values = values.subspan(stretch.count);
    }
  }
  /// For a jump: the values of its writes, when it was last found to apply.
  std::span<const double> results() const { return {registers.data() + first_result, writes.size()}; }
  /// Likewise those of the decisions.
  std::span<const double> decided() const {
    return {registers.data() + first_result + replayed_writes, decisions.size()};
  }

  const Layout* layout = nullptr;
  Layout* next_layout = nullptr;
  /// Whether the next layout differs in more than display fields.
  bool reshapes = false;
  /// False if it holds only for the moment at which it was made.
  bool repeatable = true;

  std::unique_ptr<Graph> graph = std::make_unique<Graph>();
  /// By slot. The others keep their values.
  std::vector<Write> writes;
  /// The same, for storing and comparing values quickly. None crosses into the display.
  std::vector<Stretch> stretches;
  /// If it merges branches: the conditions on which its statements are active.
  std::vector<Term> decisions;
  /// By member, and then in the order of the walk.
  std::vector<Act> assignments;
  std::vector<Act> equations;
  /// For a step: whether any equation is active.
  bool has_equations = false;
  std::vector<State> states;
  /// Only a jump that changes something has any, so no Routine does.
  std::vector<Stream> streams;
  /// If it is not repeatable: the members that drew, each with its stream as it was before.
  std::vector<std::pair<std::uint32_t, RandomStream>> streams_before;

  /// Checks the guards, and puts after the inputs how many numbers each stream gives, the values of the writes, for a
  /// jump, and those of the decisions. Made when first needed.
  std::optional<Tape> replay;
  Register first_result = 0;
  std::uint32_t replayed_writes = 0;
  /// If the tape has no guards: the register in which it leaves each, all of them after the decisions.
  std::vector<Register> guard_registers;
  std::vector<double> registers;
  /// For each guard, the trace to try if it is the first to fail. Together they form a decision tree.
  std::vector<Trace*> alternatives;
  /// Guesses, from what happened last time: the next iteration, the first after a step, and the step itself.
  Trace* next_jump = nullptr;
  Trace* jump_after_step = nullptr;
  Trace* step = nullptr;
  /// The last such step that was compared with this trace, and the last whose guards follow from this one's.
  const Trace* examined_step = nullptr;
  const Trace* implied_step = nullptr;
  /// For a quiet jump: where the RoutineCache lists its routines.
  std::optional<std::size_t> routines;
};

}  // namespace saltus
