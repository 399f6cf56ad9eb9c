#pragma once

#include "analysis/linear/algebra.hpp"
#include "analysis/linear/dynamics.hpp"

namespace saltus {

/// x' = A x + B u and y = C x + D u, for deviations from a point.
struct LinearModel {
  /// The states and then the inputs.
  std::vector<double> point{};
  std::vector<double> rates{};
  Matrix a{}, b{}, c{}, d{};
  /// Whether the conditions that chose the equations hold at the point.
  bool in_modes = true;

  /// The states whose rates are further from zero than rounding explains.
  std::vector<std::size_t> moving_states() const;
};

/// Exact derivatives. Throws an Error if one is not finite.
LinearModel linearize(const Dynamics& dynamics, const std::vector<double>& point);

/// An equilibrium near the recorded point, by Newton's method. It moves the inputs only if moving the states is not
/// enough. Throws an Error if it finds none.
std::vector<double> find_equilibrium(const Dynamics& dynamics);

}  // namespace saltus
