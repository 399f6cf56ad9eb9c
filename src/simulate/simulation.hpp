#pragma once

#include <memory>

#include "simulate/events.hpp"
#include "simulate/options.hpp"

namespace saltus {

/// One run of a program. The program is only read, so any number of runs can share it, on any threads.
///
/// A run alternates between instants, at which discrete iterations are repeated until none changes anything, and
/// continuous steps. Between calls it rests at such a fixed point. The exception is the end of a run under 2013 or
/// 2014 with fixed steps, which comes straight after the first step that passes the end time.
///
///     Simulation simulation(program, options, listener);
///     for (simulation.start(); simulation.running(); simulation.step()) look_at(simulation.world());
class Simulation {
 public:
  enum class Status { Running, Finished, Failed, Zeno, Interrupted };

  /// The program and the listener must outlive it.
  Simulation(const Program& program, RunOptions options, Listener& listener);
  ~Simulation();

  /// Creates Main and settles at time 0.
  void start();
  /// Advances by one time step, through any located events on the way.
  void step();
  /// Steps for as long as it is running and has made fewer steps than this.
  void step_until(std::uint64_t steps);
  /// Sets a field from outside, as an assignment would, and settles again.
  void assign(const Object& object, int field, Value value);

  /// A run that has stopped, for whatever reason, keeps its last valid state.
  Status status() const;
  bool running() const { return status() == Status::Running; }
  /// Why it has Failed, with the time and the object.
  const Diagnostic& failure() const;

  const Program& program() const;
  double time() const;
  std::uint64_t steps() const;
  // The settings as they stand.
  double end_time() const;
  double time_step() const;
  Method method() const;
  /// `simulator.continuousSkip`: how many steps a trace leaves out between two frames.
  std::uint64_t frames_to_skip() const;

  /// The objects, with their fields brought up to the present. That takes time in proportion to their size.
  const World& world();
  const Journal& journal() const;
  /// The overrides that have not met their field so far.
  std::vector<const Override*> unused_overrides() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

const char* name_of(Simulation::Status status);

}  // namespace saltus
