#pragma once

#include <vector>

#include "tape/graph.hpp"

namespace saltus {

using TermMatrix = std::vector<std::vector<Term>>;

enum class Pivoting {
  /// The largest entry of each column, chosen anew whenever the terms are evaluated.
  ByValue,
  /// The diagonal, which keeps the solution smooth. For systems whose diagonal is known to be strong.
  None,
};

/// Solves A X = B by Gaussian elimination, given the rows of [A B]. A singular A gives infinities or NaN.
TermMatrix solve_linear(TermMatrix rows, Pivoting pivoting);

Term determinant_by_elimination(TermMatrix rows);

}  // namespace saltus
