#pragma once

#include "program/program.hpp"

namespace saltus {

/// Marks what code may read and write: the flags of each Field and Class. `o.x` counts for the x of every class,
/// since the class of o is known only when it runs.
void analyse_usage(Program& program);

}  // namespace saltus
