#pragma once

#include "simulate/simulation.hpp"

namespace saltus {

/// The first line of a trace: the sources, the settings, the initial values that a slider can change, and the modes.
std::string trace_header(const Simulation& simulation, const std::vector<Override>& overrides);

}  // namespace saltus
