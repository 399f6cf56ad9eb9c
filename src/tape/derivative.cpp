#include "tape/derivative.hpp"

#include <numbers>

namespace saltus {
namespace {

Term power_by_base(const Term& base, const Term& exponent) {
  // The selection keeps repeated derivatives of a whole power finite at 0.
  return apply(Op::Select, apply(Op::Equal, exponent, 0), 0, exponent * apply(Op::Power, base, exponent - 1));
}

}  // namespace

Term sparse_sum(const Term& a, const Term& b) { return a.is(0) ? b : b.is(0) ? a : a + b; }
Term sparse_difference(const Term& a, const Term& b) { return b.is(0) ? a : a.is(0) ? -b : a - b; }
Term sparse_product(const Term& a, const Term& b) { return a.is(0) || b.is(0) ? Term(0) : a * b; }

Term partial(Op op, int operand, const Term& a, const Term& b, const Term& result) {
  const bool first = operand == 0;
  switch (op) {
    case Op::Copy:
    case Op::Wrap:
    case Op::Add: return 1;
    case Op::Negate: return -1;
    case Op::Subtract: return first ? 1 : -1;
    case Op::Multiply:
    case Op::WrappedProduct: return first ? b : a;
    case Op::Divide: return first ? 1 / b : -result / b;
    case Op::Power: return first ? power_by_base(a, b) : result * apply(Op::Log, a);
    case Op::Sqrt: return 0.5 / result;
    case Op::Cbrt: return 1 / (3 * (result * result));
    case Op::Exp: return result;
    case Op::Log: return 1 / a;
    case Op::Log10: return std::numbers::log10e / a;
    case Op::Sin: return apply(Op::Cos, a);
    case Op::Cos: return -apply(Op::Sin, a);
    case Op::Tan: return 1 + result * result;
    case Op::Asin: return 1 / apply(Op::Sqrt, 1 - a * a);
    case Op::Acos: return -1 / apply(Op::Sqrt, 1 - a * a);
    case Op::Atan: return 1 / (1 + a * a);
    case Op::Atan2: return (first ? b : -a) / (a * a + b * b);
    case Op::Sinh: return apply(Op::Cosh, a);
    case Op::Cosh: return apply(Op::Sinh, a);
    case Op::Tanh: return 1 - result * result;
    case Op::Abs: return apply(Op::Signum, a);
    case Op::Min: return first ? apply(Op::LessEqual, a, b) : apply(Op::Less, b, a);
    case Op::Max: return first ? apply(Op::LessEqual, b, a) : apply(Op::Less, a, b);
    default: return 0;
  }
}

Derivative Derivative::along(std::vector<Term> direction) {
  return Derivative([direction = std::move(direction)](std::uint32_t input) {
    return input < direction.size() ? direction[input] : 0;
  });
}

Term Derivative::operator()(const Term& term) {
  if (term.is_constant()) return 0;
  Graph& graph = *term.graph;
  results_.resize(graph.size());
  graph.post_order(
      term.node, [&](NodeId id) { return results_[id].has_value(); },
      [&](NodeId id) {
        const Term result = differentiate(graph, id);  // may resize results_
        results_[id] = result;
      });
  return *results_[term.node];
}

Term Derivative::differentiate(Graph& graph, NodeId id) {
  const GraphNode node = graph[id];
  const auto slope = [&](int operand) { return *results_[node.operands[operand]]; };
  const auto operand = [&](int i) { return i < arity(node.op) ? graph.term(node.operands[i]) : Term(); };
  if (node.op == Op::Input) return seeds_(node.operands[0]);
  graph.set_site(node.site);
  if (node.op == Op::Select) return apply(Op::Select, operand(0), slope(1), slope(2));
  if (node.op == Op::Lookup) {
    std::vector<Term> slopes;
    for (const NodeId item : graph.table(node)) slopes.push_back(*results_[item]);
    return lookup(operand(0), slopes);
  }
  if (node.op == Op::Subtract) return sparse_difference(slope(0), slope(1));

  Term total = 0;
  for (int i = 0; i < arity(node.op); ++i) {
    if (slope(i).is(0)) continue;
    total = sparse_sum(total, sparse_product(partial(node.op, i, operand(0), operand(1), graph.term(id)), slope(i)));
  }
  return total;
}

std::vector<double> gradient(const Term& term, std::size_t inputs) {
  std::vector<double> result(inputs);
  if (term.is_constant()) return result;
  const Graph& graph = *term.graph;
  std::vector<double> weights(term.node + 1);
  weights.back() = 1;
  for (NodeId id = term.node + 1; id-- > 0;) {
    const GraphNode& node = graph[id];
    if (weights[id] == 0) continue;
    if (node.op == Op::Input && node.operands[0] < inputs) result[node.operands[0]] = weights[id];
    const auto value = [&](int i) { return i < arity(node.op) ? graph[node.operands[i]].value : 0; };
    if (node.op == Op::Select) {
      weights[node.operands[value(0) != 0 ? 1 : 2]] += weights[id];
    } else if (node.op == Op::Lookup) {
      weights[graph.table(node)[table_position(value(0), graph.table(node).size())]] += weights[id];
    } else {
      for (int i = 0; i < arity(node.op); ++i) {
        weights[node.operands[i]] += weights[id] * partial(node.op, i, value(0), value(1), node.value).value;
      }
    }
  }
  return result;
}

}  // namespace saltus
