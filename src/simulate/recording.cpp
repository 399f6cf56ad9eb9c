#include "simulate/recording.hpp"

namespace saltus {
namespace {

void forget_graph(std::vector<Value>& fields) {
  for (Value& field : fields) {
    if (field.all_leaves([](const Value& leaf) { return leaf.term().is_constant(); })) continue;
    field.change_each_leaf([](Value& leaf) { leaf.set_term(leaf.number()); });
  }
}

/// The conditions on which acts are active, each once.
class Decisions {
 public:
  explicit Decisions(const Pass& pass) {
    for (const std::vector<Act>* acts : {&pass.assignments, &pass.equations}) {
      for (const Act& act : *acts) {
        if (!act.when.is_constant() && numbers_.emplace(act.when.node, 0).second) terms.push_back(act.when);
      }
    }
    sort_by_site(terms);
    for (std::uint32_t i = 0; i < terms.size(); ++i) numbers_[terms[i].node] = i;
  }

  std::optional<std::uint32_t> number(const Term& when) const {
    return when.is_constant() ? std::nullopt : std::optional(numbers_.at(when.node));
  }

  std::vector<Term> terms;

 private:
  std::unordered_map<NodeId, std::uint32_t> numbers_;
};

/// The turns of a loop count as one act, where they can.
std::vector<Trace::Act> acts_on_members(const Cluster& cluster, const std::vector<Act>& acts,
                                        const Decisions& decisions) {
  std::vector<Trace::Act> result;
  std::set<std::tuple<std::uint32_t, const Statement*, std::optional<std::uint32_t>>> seen;
  std::uint32_t member = 0;
  for (const Act& act : acts) {
    if (act.object->cluster != cluster.index) continue;
    if (cluster.members[member] != act.object) member = cluster.position_of(act.object);
    const std::optional<std::uint32_t> decision = decisions.number(act.when);
    if (seen.emplace(member, act.statement, decision).second)
      result.push_back({act.statement, member, act.field, decision});
  }
  std::ranges::stable_sort(result, {}, &Trace::Act::member);
  return result;
}

void describe_writes(Trace& trace, const Cluster& cluster) {
  const Layout& next = *trace.next_layout;
  const Graph& graph = *trace.graph;
  std::vector<bool> assigned(next.entries.size());
  for (const Trace::Act& act : trace.assignments) assigned[next.first_entries[act.member] + act.field] = true;

  std::vector<std::optional<Trace::Write>> by_slot(next.slots);
  for (std::size_t i = 0; i < next.entries.size(); ++i) {
    const Layout::Entry& entry = next.entries[i];
    const Value& value = cluster.members[entry.member]->fields[entry.field];
    Layout::for_each_slot(entry, value, [&](std::uint32_t slot, const Term& term) {
      const bool kept = term.graph && graph[term.node].op == Op::Input && graph[term.node].operands[0] == slot;
      if (!kept) by_slot[slot] = {slot, term, assigned[i]};
    });
  }
  for (const auto& write : by_slot) {
    if (!write) continue;
    const bool follows = !trace.writes.empty() && trace.writes.back().slot + 1 == write->slot;
    if (!follows || write->slot == next.first_display_slot) trace.stretches.push_back({write->slot, 0});
    ++trace.stretches.back().count;
    trace.writes.push_back(*write);
  }
}

void describe_resets(Trace& trace, const Cluster& cluster, const Object* simulator) {
  const auto first_write_from = [&](std::size_t slot) {
    return std::ranges::lower_bound(trace.writes, slot, {}, &Trace::Write::slot) - trace.writes.begin();
  };
  for (Trace::Act& act : trace.assignments) {
    const Layout::Entry& entry = trace.next_layout->entry(act.member, act.field);
    if (cluster.members[act.member] == simulator || entry.first_slot >= trace.next_layout->first_display_slot) continue;
    act.first_reset = first_write_from(entry.first_slot);
    act.end_of_resets = first_write_from(entry.first_slot + entry.pattern.scalars());
  }
}

void describe_states(Trace& trace, const Pass& pass, const Cluster& cluster) {
  const Graph& graph = *trace.graph;
  std::uint32_t member = 0;
  for (const Flow& flow : pass.flows) {
    NodeId source = flow.state.node;
    while (graph[source].op != Op::Input) source = graph[source].operands[0];
    if (cluster.members[member] != flow.object) member = cluster.position_of(flow.object);
    trace.states.push_back(
        {flow.state, flow.rate, graph[source].operands[0], flow.follows_higher, {flow.statement, member, flow.field}});
  }
}

/// The condition on which a jump changes more than the display.
Term changes_state(const Trace& trace, const Cluster& cluster) {
  if (trace.reshapes) return 1;
  Term changes = 0;
  for (const Trace::Write& write : trace.writes) {
    if (write.slot >= trace.layout->first_display_slot) break;
    changes = either(changes, !apply(Op::Same, write.term, trace.graph->input(write.slot, cluster.slots[write.slot])));
  }
  return changes;
}

/// A jump that changes nothing may become part of a routine, which has no inputs for streams.
void describe_streams(Trace& trace, const Draws& draws, const Cluster& cluster) {
  if (!assume(draws.any_taken())) return draws.fix();
  trace.repeatable = trace.repeatable && assume(changes_state(trace, cluster));
  if (!trace.repeatable) draws.fix();
  for (const Draws::Stream& stream : draws.streams()) {
    const std::uint32_t member = cluster.position_of(stream.object);
    if (trace.repeatable) {
      trace.streams.push_back({member, stream.taken});
    } else {
      trace.streams_before.emplace_back(member, stream.before);
    }
  }
}

}  // namespace

Restructuring restructuring_of(Pass& pass, const Cluster& cluster) {
  std::erase_if(pass.assignments, [](const Act& act) { return act.when.value == 0; });
  for (Act& act : pass.assignments) act.when = 1;

  Restructuring work{{},
                     acts_on_members(cluster, pass.assignments, Decisions(pass)),
                     std::move(pass.births),
                     std::move(pass.moves),
                     std::move(pass.terminations),
                     std::move(pass.refutations)};
  for (Object* member : cluster.members) forget_graph(work.fields.emplace_back(member->fields));
  for (const auto& [newcomer, span] : work.births) forget_graph(newcomer->fields);
  return work;
}

void describe_pass(Trace& trace, const Pass& pass, const Cluster& cluster) {
  trace.reshapes = trace.next_layout != trace.layout &&
                   trace.next_layout->signature->essential != trace.layout->signature->essential;
  trace.repeatable = pass.repeatable;
  const Decisions decisions(pass);
  trace.decisions = decisions.terms;
  trace.assignments = acts_on_members(cluster, pass.assignments, decisions);
  trace.equations = acts_on_members(cluster, pass.equations, decisions);
  describe_writes(trace, cluster);
  describe_resets(trace, cluster, pass.world.simulator());
  describe_states(trace, pass, cluster);
  describe_streams(trace, pass.draws, cluster);
}

}  // namespace saltus
