#pragma once

#include <deque>

#include "simulate/recording.hpp"

namespace saltus {

/// Finds the trace that applies to a cluster, and records one if there is none.
class Tracer {
 public:
  Tracer(World& world, const Rules& rules, const Moment& moment, Clusters& clusters)
      : world_(world), rules_(rules), moment_(moment), clusters_(clusters) {}

  /// Tries `guess` first, and updates it. Returns null if the pass restructures the world; see `restructuring`.
  /// The cluster's state stays as it is, but for its random streams, and it gets the trace's decisions.
  Trace* find(Cluster& cluster, Phase phase, Trace*& guess);
  /// Whether the guards of a trace hold.
  bool applies(Trace& trace, Cluster& cluster, Phase phase);

  /// Forgets every trace.
  void clear();
  /// A measure of the memory in use, and one of the time spent so far.
  std::size_t weight() const { return weight_; }
  std::size_t work() const { return work_; }

  /// The traces recorded because a guard had failed, and their weight.
  struct Misses {
    std::size_t count = 0;
    std::size_t weight = 0;
  };
  const Misses& misses() const { return misses_; }

  Restructuring restructuring;

 private:
  int replay(Trace& trace, const Cluster& cluster, Phase phase);
  Trace* accept(Trace& trace, const Cluster& cluster) const;
  Trace* search(Cluster& cluster, Phase phase, Trace*& guess);
  Trace* record(Cluster& cluster, Phase phase);
  void limit_size(const Cluster& cluster) const;

  World& world_;
  const Rules& rules_;
  const Moment& moment_;
  Clusters& clusters_;
  std::deque<Trace> traces_;
  std::size_t weight_ = 0;
  std::size_t work_ = 0;
  Misses misses_;
};

}  // namespace saltus
