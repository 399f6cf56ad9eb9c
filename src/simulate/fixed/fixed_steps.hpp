#pragma once

#include "simulate/discrete_loop.hpp"

namespace saltus {

/// Acumen's way: every cluster takes the same step, and a guard is noticed at the step's end.
std::unique_ptr<Flows> make_fixed_steps(Engine& engine, DiscreteLoop& loop);

}  // namespace saltus
