#include "simulate/tracer.hpp"

#include "tape/execute.hpp"

namespace saltus {
namespace {

/// A longer search costs more than recording again. It happens where a pinned value keeps changing.
constexpr int most_traces_tried = 48;

void forget_graph(std::vector<Value>& fields) {
  for (Value& field : fields) {
    if (field.all_leaves([](const Value& leaf) { return leaf.term().is_constant(); })) continue;
    field.change_each_leaf([](Value& leaf) { leaf.set_term(leaf.number()); });
  }
}

std::vector<Trace::Act> acts_on_members(const Cluster& cluster, const std::vector<Act>& acts) {
  std::vector<Trace::Act> result;
  for (const Act& act : acts) {
    if (act.object->cluster != cluster.index) continue;
    const bool same_member = !result.empty() && cluster.members[result.back().member] == act.object;
    if (same_member && result.back().statement == act.statement) continue;
    result.push_back({act.statement, same_member ? result.back().member : cluster.position_of(act.object), act.field});
  }
  std::stable_sort(result.begin(), result.end(), [](const auto& a, const auto& b) { return a.member < b.member; });
  return result;
}

std::vector<Trace::Act> first_for_each_field(std::vector<Trace::Act> acts) {
  std::set<std::pair<std::uint32_t, int>> seen;
  std::erase_if(acts, [&](const Trace::Act& act) { return !seen.emplace(act.member, act.field).second; });
  return acts;
}

[[gnu::noinline]] void prepare_replay(Trace& trace, Phase phase) {
  TapePlan plan{.first_free = trace.layout->slots};
  if (phase == Phase::Jump) plan.append_outputs(trace.write_terms());
  for (const NodeId guard : trace.graph->guards()) plan.guards.push_back(trace.graph->term(guard));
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
  return execute(*trace.replay, registers);
}

bool Tracer::applies(Trace& trace, Cluster& cluster, Phase phase) {
  return trace.layout == cluster.layout && moment_.ties.empty() && replay(trace, cluster, phase) == all_guards_held;
}

Trace* Tracer::find(Cluster& cluster, Phase phase, Trace*& guess) {
  if (guess && guess->repeatable && applies(*guess, cluster, phase)) return guess;
  Trace** link = &cluster.layout->traces[static_cast<int>(phase)];
  for (int tried = 0; *link && tried < most_traces_tried && moment_.ties.empty(); ++tried) {
    const int failed_guard = replay(**link, cluster, phase);
    if (failed_guard == all_guards_held) return guess = *link;
    link = &(*link)->alternatives[failed_guard];
  }
  Trace* const trace = record(cluster, phase);
  if (trace && trace->repeatable && moment_.ties.empty()) guess = *link = trace;
  return trace;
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
  cluster.publish(graph);
  cluster.published_layout = nullptr;  // the pass uses the fields as scratch space
  phase == Phase::Jump ? run_jump(pass) : phase == Phase::Step ? run_step(pass) : run_check(pass);
  work_ += pass.operations + graph.size();
  if (pass.restructures()) {
    keep_restructuring(cluster, pass);
    return nullptr;
  }
  describe_pass(trace, cluster, pass);
  trace.registers.resize(trace.layout->slots);
  for (const Trace::Write& write : trace.writes) trace.registers.push_back(write.term.value);
  weight_ += graph.size() + 32;
  return &traces_.emplace_back(std::move(trace));
}

void Tracer::keep_restructuring(Cluster& cluster, Pass& pass) {
  restructuring = {{},
                   first_for_each_field(acts_on_members(cluster, pass.assignments)),
                   std::move(pass.births),
                   std::move(pass.moves),
                   std::move(pass.terminations),
                   std::move(pass.refutations)};
  for (Object* member : cluster.members) forget_graph(restructuring.fields.emplace_back(member->fields));
  for (const auto& [newcomer, span] : restructuring.births) forget_graph(newcomer->fields);
}

void Tracer::describe_pass(Trace& trace, Cluster& cluster, const Pass& pass) {
  std::size_t scalars = 0;
  for (const Object* member : cluster.members) {
    for (const Value& field : member->fields) scalars += field.weight();
  }
  if (scalars > world_.limits().scalars) {
    throw world_.limits().exceeded(&Limits::scalars, "the fields have grown too large", cluster.members[0]->type->span);
  }
  const Graph& graph = *trace.graph;
  trace.next_layout = &clusters_.present_layout(cluster);
  trace.reshapes = trace.next_layout != trace.layout &&
                   trace.next_layout->signature->essential != trace.layout->signature->essential;
  trace.repeatable = pass.repeatable;
  trace.alternatives.resize(graph.guards().size());
  trace.assignments = first_for_each_field(acts_on_members(cluster, pass.assignments));
  trace.equations = acts_on_members(cluster, pass.equations);

  std::vector<std::optional<std::uint32_t>> assigned(trace.next_layout->entries.size());
  for (std::uint32_t i = 0; i < trace.assignments.size(); ++i) {
    assigned[trace.next_layout->first_entries[trace.assignments[i].member] + trace.assignments[i].field] = i;
  }
  for (std::size_t i = 0; i < assigned.size(); ++i) {
    const Layout::Entry& entry = trace.next_layout->entries[i];
    std::uint32_t slot = entry.first_slot;
    const bool jumps =
        cluster.members[entry.member] != world_.simulator() && slot < trace.next_layout->first_display_slot;
    cluster.members[entry.member]->fields[entry.field].for_each_leaf([&](const Value& leaf) {
      if (!leaf.is_scalar()) return;
      const Term& term = leaf.term();
      const bool kept = term.graph && graph[term.node].op == Op::Input && graph[term.node].operands[0] == slot;
      if (!kept) trace.writes.push_back({slot, term, assigned[i].has_value(), jumps ? assigned[i] : std::nullopt});
      ++slot;
    });
  }
  std::sort(trace.writes.begin(), trace.writes.end(), [](const auto& a, const auto& b) { return a.slot < b.slot; });

  for (const Flow& flow : pass.flows) {
    NodeId source = flow.state.node;
    while (graph[source].op != Op::Input) source = graph[source].operands[0];
    const bool same_member = !trace.states.empty() && cluster.members[trace.states.back().origin.member] == flow.object;
    const std::uint32_t member = same_member ? trace.states.back().origin.member : cluster.position_of(flow.object);
    trace.states.push_back(
        {flow.state, flow.rate, graph[source].operands[0], flow.follows_higher, {flow.statement, member, flow.field}});
  }
}

void Tracer::clear() {
  traces_.clear();
  weight_ = 0;
}

}  // namespace saltus
