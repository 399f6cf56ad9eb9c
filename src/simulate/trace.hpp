#pragma once

#include "simulate/layout.hpp"
#include "tape/tape.hpp"

namespace saltus {

/// A recorded pass: a function from the slots of one layout to those of the next. It applies to any cluster with that
/// layout for which its graph's guards hold.
struct Trace {
  struct Write {
    std::uint32_t slot;
    Term term;
    /// Whether an assignment targets the field, and not just an equation.
    bool assigned;
    /// If a new value here is a jump, as it is outside the simulator and the display: which of `assignments` it is.
    std::optional<std::uint32_t> reset;
  };
  struct Act {
    const Statement* statement;
    std::uint32_t member;
    int field;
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
  /// For each slot, whether a write, a rate or a guard depends on it.
  std::vector<bool> slots_read() const;
  /// Whether each guard of a trace with the same layout is one of this one's.
  bool implies(const Trace& other) const;
  /// For a jump: the values of its writes, when it was last found to apply.
  std::span<const double> results() const { return {registers.data() + layout->slots, writes.size()}; }

  const Layout* layout = nullptr;
  Layout* next_layout = nullptr;
  /// Whether the next layout differs in more than display fields.
  bool reshapes = false;
  /// False if it holds only for the moment at which it was made.
  bool repeatable = true;

  std::unique_ptr<Graph> graph = std::make_unique<Graph>();
  /// By slot. The others keep their values.
  std::vector<Write> writes;
  /// One for each field, by member.
  std::vector<Act> assignments;
  std::vector<Act> equations;
  std::vector<State> states;

  /// Checks the guards and, for a jump, puts the values of the writes after the slots. Made when first needed.
  std::optional<Tape> replay;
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
