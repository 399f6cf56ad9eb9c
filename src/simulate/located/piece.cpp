#include "simulate/located/piece.hpp"

namespace saltus {
namespace {

/// The sum of the sizes of what is added up, which is what rounding errors scale with.
Term magnitude(const Term& term, int depth = 4) {
  if (term.is_constant() || depth == 0) return apply(Op::Abs, term);
  const GraphNode node = (*term.graph)[term.node];
  if (node.op != Op::Add && node.op != Op::Subtract) return apply(Op::Abs, term);
  return magnitude(term.graph->term(node.operands[0]), depth - 1) +
         magnitude(term.graph->term(node.operands[1]), depth - 1);
}

}  // namespace

void Point::load_into(TapeFunction& function) const {
  double* const inputs = function.inputs().data();
  *std::copy(x.begin(), x.end(), inputs) = time;
  std::copy_n(slots.begin(), std::min(slots.size(), function.inputs().size() - x.size() - 1), inputs + x.size() + 1);
}

std::vector<Term> Piece::gap_terms() const {
  std::vector<Term> terms;
  for (const Surface& surface : surfaces) terms.push_back(surface.gap());
  return terms;
}

Derivative Piece::along_flow() const {
  std::vector<Term> direction = rates;
  direction.emplace_back(1);
  return Derivative::along(std::move(direction));
}

const Surface* Piece::find(std::uint64_t key) const {
  const auto found =
      std::find_if(surfaces.begin(), surfaces.end(), [&](const Surface& surface) { return surface.key == key; });
  return found == surfaces.end() ? nullptr : &*found;
}

TapeFunction& Piece::flow() { return flow_ ? *flow_ : flow_.emplace(graph, inputs, rates); }

TapeFunction& Piece::gaps() {
  if (gaps_) return *gaps_;
  std::vector<Term> terms = gap_terms();
  for (const Surface& surface : surfaces) terms.push_back(magnitude(surface.gap()));
  return gaps_.emplace(graph, inputs, terms);
}

const Tape& Piece::gaps_to_enclose() {
  return (gaps_to_enclose_ ? *gaps_to_enclose_ : gaps_to_enclose_.emplace(graph, inputs, gap_terms(), false)).tape();
}

TapeFunction& Piece::slopes() {
  if (slopes_) return *slopes_;
  Derivative in_time = along_flow();
  std::vector<Term> terms = gap_terms();
  for (Term& term : terms) term = in_time(term);
  for (std::size_t i = 0; i < surfaces.size(); ++i) terms.push_back(in_time(terms[i]));
  return slopes_.emplace(graph, inputs, terms);
}

TapeFunction& Piece::flow_derivative() {
  if (flow_derivative_) return *flow_derivative_;
  std::vector<Term> direction;
  for (std::size_t i = 0; i <= states; ++i) direction.push_back(graph.input(inputs + i));
  Derivative derivative = Derivative::along(direction);
  std::vector<Term> terms;
  for (const Term& rate : rates) terms.push_back(derivative(rate));
  return flow_derivative_.emplace(graph, inputs + direction.size(), terms);
}

}  // namespace saltus
