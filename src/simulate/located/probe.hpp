#pragma once

#include "simulate/discrete_loop.hpp"
#include "simulate/located/regime.hpp"

namespace saltus {

/// What would become of a cluster if its states were a little different.
struct Probe {
  /// A copy of the cluster, at the fixed point that it would reach.
  Cluster cluster;
  Regime* regime;
  Piece* piece = nullptr;
  /// Its states at that fixed point.
  std::vector<double> x{};
  /// The discrete iterations on the way there.
  std::vector<const Trace*> jumps{};
  bool resets_states = false;

  Point point(double time) const { return {x, time, cluster.slots}; }
};

class Prober {
 public:
  Prober(Engine& engine, DiscreteLoop& loop, Regimes& regimes) : engine_(engine), loop_(loop), regimes_(regimes) {}

  /// `cluster` is settled in `regime`. Nothing if it would fail, have other states, or have an effect on the world.
  std::optional<Probe> at(const Point& point, Cluster& cluster, Regime& regime);

 private:
  bool settle(Probe& probe);

  Engine& engine_;
  DiscreteLoop& loop_;
  Regimes& regimes_;
};

}  // namespace saltus
