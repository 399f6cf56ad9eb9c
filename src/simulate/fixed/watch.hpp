#pragma once

#include "simulate/trace.hpp"
#include "tape/rewriter.hpp"

namespace saltus {

/// A trace as a kernel runs it. A cluster leaves its lane when a decision changes, so within the lane each is a
/// constant.
struct HeldTrace {
  struct Decision {
    NodeId original;
    /// The kernel's input that has its value on entry.
    Term held;
  };

  Rewriter rewriter(Rewriter::Inputs inputs) const;

  const Trace* trace = nullptr;
  std::vector<Decision> decisions = {};
};

struct HeldRoutine {
  HeldTrace check;
  HeldTrace quiet_jump;
  HeldTrace step;
};

/// The conditions under which a routine that applied to the slots `entry` applies to the slots `after` too.
std::vector<Term> conditions_to_recur(const HeldRoutine& routine, std::span<const Term> entry, std::vector<Term> after);

}  // namespace saltus
