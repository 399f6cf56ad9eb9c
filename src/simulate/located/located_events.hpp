#pragma once

#include "simulate/discrete_loop.hpp"

namespace saltus {

/// Thrown at a Zeno point that has no continuation. The run's time and state are then those of the limit.
struct ZenoStop {};

/// The mathematical solution: each cluster takes error-controlled steps of its own, from one located event to the next.
std::unique_ptr<Flows> make_located_events(Engine& engine, DiscreteLoop& loop, Method method);

}  // namespace saltus
