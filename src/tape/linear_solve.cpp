#include "tape/linear_solve.hpp"

#include "tape/derivative.hpp"

namespace saltus {
namespace {

/// Swaps by selection and not by branching, so that one recording serves whichever row is larger.
/// Returns whether it swapped.
Term raise_if_larger(std::vector<Term>& upper, std::vector<Term>& lower, std::size_t column) {
  if (lower[column].is(0)) return 0;
  const Term larger = upper[column].is(0) ? Term(1) : apply(Op::Outweighs, lower[column], upper[column]);
  for (std::size_t j = column; j < upper.size(); ++j) {
    const Term raised = apply(Op::Select, larger, lower[j], upper[j]);
    lower[j] = apply(Op::Select, larger, upper[j], lower[j]);
    upper[j] = raised;
  }
  return larger;
}

/// Makes the rows upper triangular, without clearing what is below the diagonal. Returns the sign of the row swaps.
Term eliminate(TermMatrix& rows, Pivoting pivoting) {
  const std::size_t n = rows.size();
  Term sign = 1;
  for (std::size_t k = 0; k < n; ++k) {
    for (std::size_t i = k + 1; i < n && pivoting == Pivoting::ByValue; ++i) {
      sign = apply(Op::Select, raise_if_larger(rows[k], rows[i], k), -sign, sign);
    }
    for (std::size_t i = k + 1; i < n; ++i) {
      if (rows[i][k].is(0)) continue;
      const Term factor = rows[i][k] / rows[k][k];
      for (std::size_t j = k + 1; j < rows[i].size(); ++j) {
        rows[i][j] = sparse_difference(rows[i][j], sparse_product(factor, rows[k][j]));
      }
    }
  }
  return sign;
}

}  // namespace

Term determinant_by_elimination(TermMatrix rows) {
  Term product = eliminate(rows, Pivoting::ByValue);
  // After a zero pivot the rest is NaN, and the answer is 0.
  for (std::size_t i = rows.size(); i-- > 0;) {
    product = apply(Op::Select, apply(Op::Equal, rows[i][i], 0), 0, product * rows[i][i]);
  }
  return product;
}

TermMatrix solve_linear(TermMatrix rows, Pivoting pivoting) {
  eliminate(rows, pivoting);
  const std::size_t n = rows.size();
  TermMatrix solution(n);
  for (std::size_t i = n; i-- > 0;) {
    for (std::size_t j = n; j < rows[i].size(); ++j) {
      Term rest = rows[i][j];
      for (std::size_t k = i + 1; k < n; ++k) {
        rest = sparse_difference(rest, sparse_product(rows[i][k], solution[k][j - n]));
      }
      solution[i].push_back(rest / rows[i][i]);
    }
  }
  return solution;
}

}  // namespace saltus
