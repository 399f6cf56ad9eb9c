#pragma once

#include <deque>

#include "simulate/clusters.hpp"
#include "simulate/trace.hpp"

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

/// Finds the trace that applies to a cluster, and records one if there is none.
class Tracer {
 public:
  Tracer(World& world, const Rules& rules, const Moment& moment, Clusters& clusters)
      : world_(world), rules_(rules), moment_(moment), clusters_(clusters) {}

  /// Tries `guess` first, and updates it. Returns null if the pass restructures the world; see `restructuring`.
  /// The cluster's state stays as it is.
  Trace* find(Cluster& cluster, Phase phase, Trace*& guess);
  /// Whether the guards of a trace hold.
  bool applies(Trace& trace, Cluster& cluster, Phase phase);

  /// Forgets every trace.
  void clear();
  /// A measure of the memory in use, and one of the time spent so far.
  std::size_t weight() const { return weight_; }
  std::size_t work() const { return work_; }

  Restructuring restructuring;

 private:
  int replay(Trace& trace, const Cluster& cluster, Phase phase);
  Trace* record(Cluster& cluster, Phase phase);
  void keep_restructuring(Cluster& cluster, Pass& pass);
  void describe_pass(Trace& trace, Cluster& cluster, const Pass& pass);

  World& world_;
  const Rules& rules_;
  const Moment& moment_;
  Clusters& clusters_;
  std::deque<Trace> traces_;
  std::size_t weight_ = 0;
  std::size_t work_ = 0;
};

}  // namespace saltus
