#pragma once

#include <deque>

#include "simulate/located/piece.hpp"
#include "simulate/routine.hpp"

namespace saltus {

/// A routine, read as differential equations. It is smooth only piece by piece.
class Regime {
 public:
  /// Its pieces add to `weight`, a measure of the memory in use.
  Regime(const Routine& of, std::size_t& weight);

  /// The cluster's present point. It refers to the cluster's slots.
  Point point_of(const Cluster& cluster, double time) const;
  /// Puts the states, and the definitions that follow from them, into the slots.
  void reveal(const Point& point, Cluster& cluster);
  /// The piece that is valid at a point.
  Piece& piece_at(const Point& point);
  /// For discrete iterations made in turn from this point: a piece whose rates are how far they move each state, and
  /// whose surfaces bound the region in which they are the ones to be made.
  std::unique_ptr<Piece> reset_at(const Point& point, std::span<const Trace* const> jumps) const;
  /// Whether the same slots are its states.
  bool has_states_of(const Regime& other) const;
  /// Whether an instant that led here from another regime, and from these slots to those, has changed only definitions
  /// and the targets of assignments that are active all the time.
  bool only_samples_since(const Regime& earlier, std::span<const double> before, std::span<const double> now) const;

  const Routine routine;
  /// Whether the discrete loop must run at every multiple of the time step, as it has an assignment to sample.
  bool ticks = false;

 private:
  Piece& add_piece(const Point& point);

  std::size_t& weight_;
  TapeFunction reveal_;
  std::deque<Piece> pieces_;
  Piece* first_piece_ = nullptr;
};

class Regimes {
 public:
  Regime& of(const Cluster& cluster, const Trace& step) { return cache_.of(cluster, step, weight_); }
  std::size_t weight() const { return weight_; }

 private:
  RoutineCache<Regime> cache_;
  std::size_t weight_ = 0;
};

}  // namespace saltus
