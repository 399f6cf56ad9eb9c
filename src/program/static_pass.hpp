#pragma once

#include "program/program.hpp"

namespace saltus {

/// Replaces symbolic derivatives by formulas and implicit equations by directed ones. Code that has neither stays as
/// it is written. Returns whether there was anything to do.
bool run_static_pass(Program& program);

}  // namespace saltus
