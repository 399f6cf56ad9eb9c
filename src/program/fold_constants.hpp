#pragma once

#include "program/program.hpp"

namespace saltus {

/// With an equation such as `n = 40`, Acumen computes `n - 1` before the run. So conditions, loops and `create` see
/// that value even in the first iteration, when the field still holds its initial one. This does the same to a model.
void fold_constants(const Program& program, Class& type);

}  // namespace saltus
