#pragma once

#include "simulate/located/constrainer.hpp"
#include "simulate/located/event_history.hpp"
#include "simulate/located/integrator.hpp"
#include "simulate/located/zeno_points.hpp"

namespace saltus {

/// One cluster's way through time.
struct Track {
  Course course{};
  EventHistory history{};

  // From the cluster's waking to its flowing on.
  std::vector<Constraint> held{};
  std::vector<Crossing> crossings{};
  std::vector<double> x_on_waking{};
  std::vector<double> slots_on_waking{};

  Cluster& cluster() const { return *course.situation.cluster; }
};

/// Hands a cluster from its flow to the discrete loop, and back again once it has settled.
class Handover {
 public:
  Handover(Engine& engine, DiscreteLoop& loop, Tolerance tolerance, ZenoPoints& zeno_points)
      : engine_(engine),
        clock_(engine),
        tolerance_(tolerance),
        zeno_points_(zeno_points),
        constrainer_(engine, {engine, loop, regimes_}, tolerance) {}

  /// Wakes the cluster as it is now.
  void wake(Track& track) { wake_at(track, track.course.point_at(clock_.now()), {}); }
  /// Wakes it just past its crossing, and notes what it has crossed.
  void cross(Track& track);
  /// Finds the situation that a settled cluster flows on from. Throws ZenoStop if there is none.
  void resume(Track& track, Cluster& cluster);

  /// A measure of the memory in use.
  std::size_t weight() const { return regimes_.weight(); }

 private:
  using Release = ConstrainedFlow::Release;

  void judge_blur(Track& track, const Surface& surface, const Point& point, double speed, double tolerance);
  void note_ties(Piece& piece, const Track& track, const Point& point);
  void wake_at(Track& track, Point point, std::span<const Release> releases);
  void constrain(Track& track, bool steered);
  void reach(Track& track, const EventHistory::Limit& limit);

  Engine& engine_;
  EventClock clock_;
  Tolerance tolerance_;
  ZenoPoints& zeno_points_;
  Regimes regimes_;
  Constrainer constrainer_;
};

}  // namespace saltus
