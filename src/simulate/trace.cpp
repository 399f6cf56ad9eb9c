#include "simulate/trace.hpp"

#include "tape/rewriter.hpp"

namespace saltus {

std::vector<Term> Trace::write_terms() const {
  std::vector<Term> terms;
  terms.reserve(writes.size());
  for (const Write& write : writes) terms.push_back(write.term);
  return terms;
}

bool Trace::implies(const Trace& other) const {
  // Nodes are stored once, so repeating a guard here arrives at the node that this trace has for it.
  const auto input = [&](std::uint32_t slot) { return graph->input(slot); };
  const std::vector<Term> guards = Rewriter(*other.graph, input).guards();
  return std::all_of(guards.begin(), guards.end(),
                     [&](const Term& guard) { return guard.graph && (*graph)[guard.node].assumed; });
}

std::vector<bool> Trace::slots_read() const {
  std::vector<Term> roots = write_terms();
  roots.insert(roots.end(), decisions.begin(), decisions.end());
  for (const State& state : states) roots.push_back(state.rate);
  for (const NodeId guard : graph->guards()) roots.push_back(graph->term(guard));
  const std::vector<bool> needed = graph->needed_by(roots);
  std::vector<bool> read(layout->slots);
  for (NodeId id = 0; id < needed.size(); ++id) {
    if (needed[id] && (*graph)[id].op == Op::Input) read[(*graph)[id].operands[0]] = true;
  }
  return read;
}

}  // namespace saltus
