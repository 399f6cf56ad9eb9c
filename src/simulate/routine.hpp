#pragma once

#include "simulate/clusters.hpp"
#include "simulate/trace.hpp"

namespace saltus {

/// The traces that a cluster repeats at every step for as long as nothing happens to it.
struct Routine {
  const Trace* step;
  /// The discrete iteration that changes nothing.
  const Trace* quiet_jump;
  /// Null without hypotheses.
  const Trace* check;

  bool operator==(const Routine&) const = default;
};

/// Of a cluster that is settled and is to take this step.
inline Routine routine_of(const Cluster& cluster, const Trace& step) {
  return {&step, cluster.last_jump, cluster.layout->has_hypotheses ? cluster.last_check : nullptr};
}

/// Keeps what a method has built for each routine, and finds it without a search.
template <class Built>
class RoutineCache {
 public:
  /// The arguments are for Built's constructor, after the routine.
  template <class... Arguments>
  Built& of(const Cluster& cluster, const Trace& step, Arguments&&... arguments) {
    std::optional<std::size_t>& number = cluster.last_jump->routines;
    if (!number) {
      number = built_.size();
      built_.emplace_back();
    }
    const Routine routine = routine_of(cluster, step);
    auto& candidates = built_[*number];
    for (std::size_t i = 0; i < candidates.size() && step.repeatable; ++i) {
      if (candidates[i].first == routine) return *candidates[i].second;
    }
    return *candidates.emplace_back(routine, std::make_unique<Built>(routine, std::forward<Arguments>(arguments)...))
                .second;
  }

 private:
  std::vector<std::vector<std::pair<Routine, std::unique_ptr<Built>>>> built_;
};

}  // namespace saltus
