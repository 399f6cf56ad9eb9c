#pragma once

#include "simulate/engine.hpp"

namespace saltus {

/// Decides when a run forgets what it has recorded, and whether it then merges branches. Both change only the speed.
///
/// A trace for one combination of branches is the quickest to run. But a large cluster may keep meeting new
/// combinations, and then a run merges branches for a while. Each time it tries for longer with either way.
class CachePolicy {
 public:
  explicit CachePolicy(Branches branches) : branches_(branches), merging_(branches == Branches::Merged) {}

  /// To be asked between steps. `flows_weight` is a measure of the memory that the method has in use.
  bool wants_fresh_start(const Engine& engine, std::size_t flows_weight, Method method);
  bool merges_branches(Method method) const;

 private:
  bool changes_way(const Engine& engine);
  bool is_full(std::size_t weight, std::uint64_t step);

  Branches branches_;
  bool merging_;
  /// Weights are in nodes of a graph, each of which takes about 100 bytes with its code.
  std::size_t weight_allowed_ = 200'000;
  Tracer::Misses misses_allowed_{6, 12'000};
  std::uint64_t steps_to_merge_ = 4096;
  std::uint64_t merging_since_ = 0;
  std::uint64_t last_full_ = 0;
};

}  // namespace saltus
