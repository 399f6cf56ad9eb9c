#include "simulate/trace.hpp"

namespace saltus {

std::vector<Term> Trace::write_terms() const {
  std::vector<Term> terms;
  terms.reserve(writes.size());
  for (const Write& write : writes) terms.push_back(write.term);
  return terms;
}

std::vector<bool> Trace::slots_read() const {
  std::vector<Term> roots = write_terms();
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
