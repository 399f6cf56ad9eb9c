#pragma once

#include "output/variable_filter.hpp"
#include "simulate/simulation.hpp"

namespace saltus {

/// A few lines for people: how far the run came, its final values and its hypotheses.
std::string summary_of(Simulation& simulation, const VariableFilter& filter);

/// A message for each hypothesis that failed: where, when, and the values that it read.
Diagnostics refutations_of(const Simulation& simulation);
/// Why the run has failed or has stopped at a Zeno point; nothing if it has done neither.
std::optional<Diagnostic> breakdown_of(const Simulation& simulation);
/// A warning for each setting whose object has not been created so far.
Diagnostics unused_settings_of(const Simulation& simulation);

}  // namespace saltus
