#include "simulate/tracer.hpp"

#include <utility>

namespace saltus {
namespace {

/// A longer search costs more than recording again. It happens where a pinned value keeps changing.
constexpr int most_traces_tried = 48;

Term any_active(const std::vector<Act>& acts) {
  if (std::ranges::any_of(acts, [](const Act& act) { return act.when.is(1); })) return 1;
  Term any = 0;
  for (const Act& act : acts) any = either(any, act.when);
  return any;
}

[[gnu::noinline]] void prepare_replay(Trace& trace, Phase phase) {
  std::vector<Term> taken(trace.streams.size());
  std::ranges::transform(trace.streams, taken.begin(), &Trace::Stream::taken);
  TapePlan plan{.first_free = static_cast<Register>(trace.first_result - taken.size())};
  plan.append_outputs(taken);
  if (phase == Phase::Jump) plan.append_outputs(trace.write_terms());
  plan.append_outputs(trace.decisions);
  for (const NodeId guard : trace.graph->guards()) plan.guards.push_back(trace.graph->term(guard));
  // A trace that merges branches seldom fails, so it does better to run to its end, as vectors.
  if (!trace.decisions.empty()) {
    std::vector<Term> guards = std::exchange(plan.guards, {});
    sort_by_site(guards);
    std::unordered_map<NodeId, Register> places;
    Register place = plan.append_outputs(guards);
    for (const Term& guard : guards) places[guard.node] = place++;
    for (const NodeId guard : trace.graph->guards()) trace.guard_registers.push_back(places[guard]);
  }
  trace.replay = compile(*trace.graph, plan);
  trace.registers.resize(trace.replay->end);
  load_constants(*trace.replay, trace.registers.data());
}

}  // namespace

int Tracer::replay(Trace& trace, const Cluster& cluster, Phase phase) {
  if (!trace.replay) prepare_replay(trace, phase);
  work_ += trace.replay->code.size() / 32;
  double* const registers = trace.registers.data();
  copy_few(cluster.slots, registers);
  registers[time_slot] = moment_.time + moment_.lead;
  registers[time_step_slot] = moment_.time_step;
  double* state = registers + cluster.slots.size();
  for (const Trace::Stream& stream : trace.streams) {
    *state++ = cluster.members[stream.member]->random.high();
    *state++ = cluster.members[stream.member]->random.low();
  }
  const int failed_guard = execute(*trace.replay, registers);
  const std::vector<Register>& guards = trace.guard_registers;
  if (guards.empty() || !any_is_false({std::to_address(trace.decided().end()), guards.size()})) return failed_guard;
  return static_cast<int>(std::ranges::find_if(guards, [&](Register r) { return registers[r] == 0; }) - guards.begin());
}

bool Tracer::applies(Trace& trace, Cluster& cluster, Phase phase) {
  return trace.layout == cluster.layout && moment_.ties.empty() && replay(trace, cluster, phase) == all_guards_held;
}

/// Moves the random streams on, as the pass would have that this replay stands for.
Trace* Tracer::accept(Trace& trace, const Cluster& cluster) const {
  if (trace.streams.empty()) return &trace;
  if (moment_.trial) throw NotRepeatable();
  const double* taken = trace.results().data() - trace.streams.size();
  for (const Trace::Stream& stream : trace.streams)
    cluster.members[stream.member]->random.skip(static_cast<std::uint64_t>(*taken++));
  return &trace;
}

Trace* Tracer::find(Cluster& cluster, Phase phase, Trace*& guess) {
  Trace* const trace = guess && guess->repeatable && applies(*guess, cluster, phase) ? accept(*guess, cluster)
                                                                                     : search(cluster, phase, guess);
  if (trace && !trace->decisions.empty()) {
    const std::span<const double> decided = trace->decided();
    (phase == Phase::Jump ? cluster.jump_decisions : cluster.step_decisions).assign(decided.begin(), decided.end());
  }
  return trace;
}

Trace* Tracer::search(Cluster& cluster, Phase phase, Trace*& guess) {
  Trace** const root = &cluster.layout->traces[static_cast<int>(phase)];
  Trace** link = root;
  for (int tried = 0; *link && tried < most_traces_tried && moment_.ties.empty(); ++tried) {
    const int failed_guard = replay(**link, cluster, phase);
    if (failed_guard == all_guards_held) return guess = accept(**link, cluster);
    link = &(*link)->alternatives[failed_guard];
  }
  Trace* const trace = record(cluster, phase);
  if (!trace || !trace->repeatable || !moment_.ties.empty()) return trace;
  if (link != root) misses_ = {misses_.count + 1, misses_.weight + trace->graph->size()};
  return guess = *link = trace;
}

Trace* Tracer::record(Cluster& cluster, Phase phase) {
  Trace trace;
  trace.layout = cluster.layout;
  Graph& graph = *trace.graph;
  Pass pass{world_,
            rules_,
            moment_,
            cluster.members,
            graph,
            graph.input(time_slot, moment_.time + moment_.lead, true),
            graph.input(time_step_slot, moment_.time_step)};
  pass.draws = Draws(graph, cluster.layout->slots);
  cluster.publish(graph);
  cluster.published_layout = nullptr;  // the pass uses the fields as scratch space
  phase == Phase::Jump ? run_jump(pass) : phase == Phase::Step ? run_step(pass) : run_check(pass);
  work_ += pass.operations + pass.speculative_operations + graph.size();
  if (pass.restructures()) {
    restructuring = restructuring_of(pass, cluster);
    return nullptr;
  }
  limit_size(cluster);
  trace.next_layout = &clusters_.present_layout(cluster);
  describe_pass(trace, pass, cluster);
  if (phase == Phase::Step) trace.has_equations = assume(any_active(pass.equations));
  trace.alternatives.resize(graph.guards().size());

  trace.replayed_writes = phase == Phase::Jump ? trace.writes.size() : 0;
  trace.first_result = trace.layout->slots + 3 * trace.streams.size();
  trace.registers.resize(trace.first_result);
  for (std::size_t i = 0; i < trace.replayed_writes; ++i) trace.registers.push_back(trace.writes[i].term.value);
  for (const Term& decision : trace.decisions) trace.registers.push_back(decision.value);
  weight_ += graph.size() + 32;
  return &traces_.emplace_back(std::move(trace));
}

void Tracer::limit_size(const Cluster& cluster) const {
  std::size_t scalars = 0;
  for (const Object* member : cluster.members) {
    for (const Value& field : member->fields) scalars += field.weight();
  }
  if (scalars > world_.limits().scalars) {
    throw world_.limits().exceeded(&Limits::scalars, "the fields have grown too large", cluster.members[0]->type->span);
  }
}

void Tracer::clear() {
  traces_.clear();
  misses_ = {};
  weight_ = 0;
}

}  // namespace saltus
