#pragma once

#include "simulate/located/piece.hpp"
#include "simulate/located/polynomial.hpp"

namespace saltus {

struct Tolerance {
  double relative;
  double absolute;

  double at(double size) const { return absolute + relative * std::abs(size); }
};

/// One error-controlled method with dense output. It remembers nothing between steps, so a jump needs no reset and
/// one solver serves every cluster.
class Solver {
 public:
  virtual ~Solver() = default;

  /// Tries a step of this length from a point at which the flow has these rates. If it is accepted, fills in the
  /// segment, moves the point and the rates to its end, and returns true. Either way it proposes the next length.
  virtual bool try_step(Piece& piece, Point& point, std::vector<double>& rates, double& length, Segment& segment) = 0;
};

/// Dormand and Prince's explicit method of order 5.
std::unique_ptr<Solver> make_dormand_prince(Tolerance tolerance);
/// An L-stable Rosenbrock method of order 4, with exact and dense Jacobians.
std::unique_ptr<Solver> make_rosenbrock(Tolerance tolerance);

// For the solvers themselves.

/// After a step that has met a NaN or an infinity, the next try is this much of it.
inline constexpr double retreat = 0.25;

template <class Vector>
bool all_finite(const Vector& values) {
  return std::all_of(values.begin(), values.end(), [](double x) { return std::isfinite(x); });
}

/// Fits the segment's polynomials to a dense output. `change_at(fraction)` gives how far the states have moved, which
/// is more exact than where they are.
template <class ChangeAt>
void fit_segment(const Point& start, double length, const ChangeAt& change_at, Segment& segment) {
  segment.start = start.time;
  segment.length = length;
  segment.states.resize(start.x.size());
  for (int k = 1; k <= degree; ++k) {
    const auto& change = change_at(static_cast<double>(k) / degree);
    for (std::size_t i = 0; i < start.x.size(); ++i) segment.states[i][k] = change[i];
  }
  for (std::size_t i = 0; i < start.x.size(); ++i) {
    // Newton's divided differences, and then his form multiplied out.
    Polynomial& p = segment.states[i];
    p[0] = 0;
    for (int order = 1; order <= degree; ++order) {
      const double scale = static_cast<double>(degree) / order;
      for (int k = degree; k >= order; --k) p[k] = (p[k] - p[k - 1]) * scale;
    }
    for (int node = degree - 1; node >= 1; --node) {
      for (int k = node; k < degree; ++k) p[k] -= p[k + 1] * (static_cast<double>(node) / degree);
    }
    p[0] = start.x[i];
  }
}

}  // namespace saltus
