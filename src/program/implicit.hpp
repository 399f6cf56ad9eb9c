#pragma once

#include <set>

#include "program/expander.hpp"

namespace saltus {

/// Places that cannot be unknowns, by `Expander::key_of`.
struct GivenPlaces {
  /// These and their lower derivatives.
  std::set<std::string> with_lower;
  /// Just these.
  std::set<std::string> alone;
};

/// Solves a system of equations, or of assignments, that is linear in its unknowns. The result has one directed
/// statement for each unknown. Pivots are chosen by value whenever it is evaluated.
Block solve_implicit(const Block& system, const GivenPlaces& given, const Class& type, Expander& expander);

}  // namespace saltus
