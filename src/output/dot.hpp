#pragma once

#include "program/program.hpp"

namespace saltus {

/// The mode diagram of each class, in Graphviz's language.
std::string modes_as_dot(const Program& program);

}  // namespace saltus
