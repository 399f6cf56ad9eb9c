#include "simulate/cache_policy.hpp"

namespace saltus {

// The other methods look at the structure of the rates and guards, which merging hides.
bool CachePolicy::merges_branches(Method method) const {
  return merging_ && (method == Method::RungeKutta || method == Method::EulerForward);
}

bool CachePolicy::wants_fresh_start(const Engine& engine, std::size_t flows_weight, Method method) {
  const Layouts& layouts = engine.clusters.layouts;
  if (branches_ == Branches::Automatic && changes_way(engine) &&
      merges_branches(method) != engine.rules.merges_branches)
    return true;
  if (engine.rules.merges_branches && layouts.lacks_slots()) return true;
  return is_full(engine.tracer.weight() + layouts.weight() + flows_weight, engine.moment.step);
}

bool CachePolicy::changes_way(const Engine& engine) {
  if (merging_) {
    if (engine.moment.step < merging_since_ + steps_to_merge_) return false;
    steps_to_merge_ *= 4;
    misses_allowed_ = {2 * misses_allowed_.count, 2 * misses_allowed_.weight};
  } else {
    const Tracer::Misses& misses = engine.tracer.misses();
    if (misses.count < misses_allowed_.count || misses.weight < misses_allowed_.weight) return false;
    merging_since_ = engine.moment.step;
  }
  merging_ = !merging_;
  return true;
}

/// A world that keeps taking new shapes would otherwise fill the memory with code that it no longer runs.
bool CachePolicy::is_full(std::size_t weight, std::uint64_t step) {
  constexpr std::uint64_t too_soon = 32;
  constexpr std::size_t largest_allowance = 12'000'000;
  if (weight < weight_allowed_) return false;
  if (step < last_full_ + too_soon && weight_allowed_ < largest_allowance) {
    weight_allowed_ = 2 * weight;
    return false;
  }
  last_full_ = step;
  return true;
}

}  // namespace saltus
