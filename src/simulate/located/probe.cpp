#include "simulate/located/probe.hpp"

#include "world/evaluator.hpp"

namespace saltus {

std::optional<Probe> Prober::at(const Point& point, Cluster& cluster, Regime& regime) {
  cluster.published_layout = nullptr;  // the copy shares the members
  Probe probe{cluster, &regime};
  regime.reveal(point, probe.cluster);
  const Temporarily trial(engine_.moment.trial, true);
  try {
    if (!settle(probe) || !probe.regime->has_states_of(regime)) return std::nullopt;
  } catch (const NotRepeatable&) {
    return std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
  probe.x = probe.regime->point_of(probe.cluster, point.time).x;
  probe.resets_states = probe.x != point.x;
  probe.piece = &probe.regime->piece_at(probe.point(point.time));
  return probe;
}

bool Prober::settle(Probe& probe) {
  constexpr std::size_t most_iterations = 32;
  Cluster& cluster = probe.cluster;
  Tracer& tracer = engine_.tracer;
  // As in the real run, nothing is sampled unless a condition has changed.
  for (bool quiet = tracer.applies(*cluster.last_jump, cluster, Phase::Jump); !quiet;) {
    if (probe.jumps.size() == most_iterations) return false;
    cluster.last_jump = tracer.find(cluster, Phase::Jump, cluster.last_jump->next_jump);
    probe.jumps.push_back(cluster.last_jump);
    quiet = loop_.commit(cluster, *cluster.last_jump) == DiscreteLoop::Outcome::Quiet;
  }
  try {
    if (cluster.layout->has_hypotheses) cluster.last_check = tracer.find(cluster, Phase::Check, cluster.last_check);
  } catch (const NotRepeatable&) {  // a hypothesis that would fail there does not change the motion
    cluster.last_check = nullptr;
  }
  const Trace* const step = tracer.find(cluster, Phase::Step, cluster.last_jump->step);
  probe.regime = &regimes_.of(cluster, *step);
  return true;
}

}  // namespace saltus
