#pragma once

#include "simulate/events.hpp"
#include "simulate/settings.hpp"
#include "simulate/tracer.hpp"

namespace saltus {

/// Thrown where a run notices that it has been asked to stop.
struct Interrupted {};

/// The changing state of one run, which the discrete loop and the flows share.
struct Engine {
  Engine(const Program& program, RunOptions run_options, Listener& run_listener);

  Cluster& main_cluster() { return clusters.of(*world.simulator()); }
  void read_settings();
  void check_interrupt() const {
    if (options.interrupt && options.interrupt->load(std::memory_order_relaxed)) throw Interrupted();
  }
  /// The trace of the step that a settled cluster takes next. It logs any switch of equations.
  Trace& find_step(Cluster& cluster);
  /// Warns of the run's first NaN or infinity, if it is in this cluster. `trace` is the pass that has just run.
  void check_finite(const Cluster& cluster, const Trace* trace) {
    const std::span fields(&cluster.slots[0] + first_field_slot, cluster.layout->first_display_slot - first_field_slot);
    if (all_finite && !all_are_finite(fields)) warn_of_non_finite(cluster, trace);
  }
  void warn_of_non_finite(const Cluster& cluster, const Trace* trace);

  const RunOptions options;
  Listener& listener;
  World world;
  Rules rules;
  Moment moment;
  Settings settings;
  Journal journal{listener, moment};
  Clusters clusters{world, rules};
  Tracer tracer{world, rules, moment, clusters};
  /// False once `check_finite` has warned.
  bool all_finite = true;
};

/// Moves clusters through time between instants: by fixed steps, or from one located event to the next.
class Flows {
 public:
  virtual ~Flows() = default;

  /// Takes over the settled clusters and advances by one time step, to the fixed point there.
  /// Leaves in `settled` the clusters that it has handed back.
  virtual void step(std::vector<Cluster*>& settled) = 0;
  /// Brings the slots of a flowing cluster up to the present.
  virtual void refresh(Cluster& cluster) = 0;
  /// Does so and hands the cluster back.
  virtual void recall(Cluster& cluster) = 0;
  /// A measure of the memory in use.
  virtual std::size_t weight() const = 0;
};

}  // namespace saltus
