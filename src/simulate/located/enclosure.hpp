#pragma once

#include "simulate/located/polynomial.hpp"
#include "tape/tape.hpp"

namespace saltus {

/// A function of s in [-1, 1] that stays within `slack` of a polynomial. Unlike an interval it knows how its value
/// moves, so `x - y` is tight even when x and y move together. Rounding errors are not counted.
struct Enclosure {
  Enclosure(double constant = 0) : terms{constant} {}
  /// The part of a polynomial between two arguments.
  Enclosure(const Polynomial& whole, double from, double to);

  /// The least and greatest values that it may take. They are infinite where the function may be undefined.
  std::pair<double, double> bounds() const;

  Polynomial terms;
  double slack = 0;
};

/// Runs a tape that has no guards and no runs. It must not apply a step such as `floor` to a moving value.
void enclose(const Tape& tape, Enclosure* registers);

}  // namespace saltus
