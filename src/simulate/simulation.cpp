#include "simulate/simulation.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "simulate/cache_policy.hpp"
#include "simulate/fixed/fixed_steps.hpp"
#include "simulate/located/located_events.hpp"
#include "world/walk.hpp"

namespace saltus {

struct Simulation::Parts {
  Parts(const Program& program, RunOptions options, Listener& listener)
      : engine(program, std::move(options), listener) {
    engine.clusters.recall = [this](Cluster& cluster) { flows->recall(cluster); };
  }

  void start();
  void step();
  void use_method(Method chosen);
  Layouts::Fields fields_that_change_kind() const;
  void rebuild();
  void follow_settings();

  /// Turns whatever stops the run into its status.
  template <class Work>
  void guarded(const Work& work) {
    if (status != Status::Running) return;
    engine.journal.ask_listener();
    try {
      work();
    } catch (const ObjectError& error) {
      fail(error, " in " + error.object);
    } catch (const Error& error) {
      fail(error, "");
    } catch (const std::bad_alloc&) {
      fail(Error("the run has used up the memory"), "");
    } catch (const ZenoStop&) {
      status = Status::Zeno;
    } catch (const Interrupted&) {
      status = Status::Interrupted;
    }
  }

  void fail(const Error& error, const std::string& where) {
    status = Status::Failed;
    failure = error.diagnostic;
    failure.message += fmt::format(" (at time {}{})", number_text(engine.moment.time), where);
  }

  Engine engine;
  DiscreteLoop loop{engine};
  std::unique_ptr<Flows> flows;
  Method method = Method::RungeKutta;
  /// The clusters that the flows do not hold at present.
  std::vector<Cluster*> settled;
  Status status = Status::Running;
  Diagnostic failure;
  CachePolicy caches{engine.options.branches};
};

void Simulation::Parts::start() {
  use_method(engine.options.method.value_or(Method::RungeKutta));
  Graph unused;
  Pass pass{engine.world, engine.rules, engine.moment, {}, unused, 0, 0};
  run_start(pass);
  for (Object* object : engine.world.admit_newcomers()) {
    engine.clusters.add(*object);
    engine.journal.note_birth(*object);
  }
  engine.clusters.regroup(settled);
  engine.read_settings();
  for (const Cluster* cluster : settled) engine.check_finite(*cluster, nullptr);
  loop.settle(settled);
  follow_settings();
}

void Simulation::Parts::step() {
  engine.check_interrupt();
  engine.settings.check_step(engine.moment);
  const bool may_have_recorded = !settled.empty() || engine.rules.located || engine.rules.merges_branches;
  flows->step(settled);
  if (may_have_recorded && !loop.is_past_end() && caches.wants_fresh_start(engine, flows->weight(), method)) rebuild();
  follow_settings();
}

void Simulation::Parts::use_method(Method chosen) {
  method = chosen;
  engine.journal.ask_listener();
  engine.rules.located = locates_events(method);
  // Acumen's Taylor method stores a whole result as an integer.
  engine.rules.flowing_values_have_no_kind =
      engine.rules.located || (method == Method::Taylor && engine.rules.solves_definitions());
  engine.rules.merges_branches = caches.merges_branches(method);
  Layouts::Fields kinds_in_slots;
  if (!engine.rules.flowing_values_have_no_kind) kinds_in_slots = fields_that_change_kind();
  engine.clusters.layouts = Layouts(std::move(kinds_in_slots));
  flows = engine.rules.located ? make_located_events(engine, loop, method) : make_fixed_steps(engine, loop);
}

/// As a clock does that is reset to 0; and any that have been seen to.
Layouts::Fields Simulation::Parts::fields_that_change_kind() const {
  Layouts::Fields fields = engine.clusters.layouts.wanting_slots();
  for (const Class& type : engine.world.program().classes) {
    for (const Field& field : type.fields) {
      if (field.replaced && field.flows()) fields.insert(&field);
    }
  }
  return fields;
}

/// Forgets all that was recorded, and forms the clusters again. The state stays as it is.
void Simulation::Parts::rebuild() {
  engine.clusters.for_each([&](Cluster& cluster) {
    // Settling repeats the last iteration, which must not take further random numbers.
    if (cluster.last_jump) {
      for (const auto& [member, stream] : cluster.last_jump->streams_before) cluster.members[member]->random = stream;
    }
    engine.clusters.dissolve(cluster);
  });
  use_method(engine.settings.method());
  engine.tracer.clear();
  settled.clear();
  engine.clusters.regroup(settled);
  loop.settle_again(settled);
}

void Simulation::Parts::follow_settings() {
  for (int changes = 0; engine.settings.method() != method && !loop.is_past_end(); ++changes) {
    if (changes > 2) throw Error(engine.world.program().main->span, "`simulator.method` never settles");
    rebuild();
  }
  const bool over =
      engine.rules.solves_definitions() ? engine.moment.time >= engine.settings.end_time() : loop.is_past_end();
  if (!over) return;
  if (engine.rules.semantics != Semantics::Of2015)
    engine.settings.check_expectation(engine.main_cluster(), *engine.world.simulator());
  status = Status::Finished;
}

Simulation::Simulation(const Program& program, RunOptions options, Listener& listener)
    : parts_(std::make_unique<Parts>(program, std::move(options), listener)) {}

Simulation::~Simulation() = default;

void Simulation::start() {
  parts_->guarded([&] { parts_->start(); });
}

void Simulation::step() { step_until(steps() + 1); }

void Simulation::step_until(std::uint64_t count) {
  parts_->guarded([&] {
    while (running() && steps() < count) parts_->step();
  });
}

void Simulation::assign(const Object& object, int field, Value value) {
  parts_->guarded([&] {
    Engine& engine = parts_->engine;
    Object& target = *engine.world.objects().at(object.serial);
    engine.clusters.dissolve(engine.clusters.of(target));
    target.fields[field] = std::move(value);
    engine.clusters.regroup(parts_->settled);
    std::erase_if(parts_->settled,
                  [](const Cluster* cluster) { return cluster->status == Cluster::Status::Dissolved; });
    engine.read_settings();
    parts_->loop.settle(parts_->settled);
    parts_->follow_settings();
  });
}

Simulation::Status Simulation::status() const { return parts_->status; }
const Diagnostic& Simulation::failure() const { return parts_->failure; }
const Program& Simulation::program() const { return parts_->engine.world.program(); }
double Simulation::time() const { return parts_->engine.moment.time; }
std::uint64_t Simulation::steps() const { return parts_->engine.moment.step; }
double Simulation::end_time() const { return parts_->engine.settings.end_time(); }
double Simulation::time_step() const { return parts_->engine.settings.time_step(); }
std::uint64_t Simulation::frames_to_skip() const { return parts_->engine.settings.frames_to_skip(); }
Method Simulation::method() const { return parts_->method; }
const Journal& Simulation::journal() const { return parts_->engine.journal; }
std::vector<const Override*> Simulation::unused_overrides() const { return parts_->engine.world.unused_overrides(); }

const World& Simulation::world() {
  parts_->engine.clusters.for_each([&](Cluster& cluster) {
    if (cluster.status == Cluster::Status::Flowing) parts_->flows->refresh(cluster);
    cluster.publish();
  });
  return parts_->engine.world;
}

const char* name_of(Simulation::Status status) {
  constexpr const char* names[] = {"running", "finished", "error", "zeno", "interrupted"};
  return names[static_cast<int>(status)];
}

}  // namespace saltus
