#pragma once

#include "simulate/clusters.hpp"

namespace saltus {

/// What a pass that creates, moves, terminates or refutes has left to do. Such a pass is never kept as a trace.
struct Restructuring {
  /// For each member, its fields after the pass.
  std::vector<std::vector<Value>> fields;
  std::vector<Trace::Act> assignments;
  std::vector<std::pair<Object*, Span>> births;
  std::vector<Relocation> moves;
  std::vector<Act> terminations;
  std::vector<Refutation> refutations;
};

// These read a finished pass, and the fields that it has left in the members of the cluster.

Restructuring restructuring_of(Pass& pass, const Cluster& cluster);
/// Fills in a trace that has its graph and both its layouts.
void describe_pass(Trace& trace, const Pass& pass, const Cluster& cluster);

}  // namespace saltus
