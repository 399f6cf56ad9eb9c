#include "simulate/located/freezer.hpp"

#include <bit>

namespace saltus {
namespace {

std::uint64_t mix(std::uint64_t key, std::uint64_t more) {
  key = (std::rotl(key, 23) ^ more) * 0x9E3779B97F4A7C15;
  return key ^ key >> 31;
}

std::uint64_t key_of_constant(double value) { return mix(1, std::bit_cast<std::uint64_t>(value + 0.0)); }

unsigned mirrored(unsigned sides) { return (sides & (On | Undefined)) | (sides & Below) << 2 | (sides & Above) >> 2; }

}  // namespace

std::uint64_t Freezer::key_of(const Term& term) {
  if (term.is_constant()) return key_of_constant(term.value);
  const Graph& graph = piece_.graph;
  for (NodeId id = keys_.size(); id <= term.node; ++id) {
    const GraphNode& node = graph[id];
    std::uint64_t key = mix(static_cast<std::uint64_t>(node.op) + 2, node.op == Op::Input ? node.operands[0] : 0);
    graph.for_each_operand(id, [&](NodeId operand) { key = mix(key, keys_[operand]); });
    keys_.push_back(node.op == Op::Constant ? key_of_constant(node.value) : key);
  }
  return keys_[term.node];
}

std::uint64_t Freezer::key_of(std::span<const Term> terms) {
  std::uint64_t key = 0;
  for (const Term& term : terms) key = mix(key, key_of(term));
  return key;
}

bool Freezer::hold(const Term& a, const Term& b, unsigned sides, bool equality) {
  if (key_of(a) > key_of(b)) return hold(b, a, mirrored(sides), equality);
  const Side now = side_of(a.value - b.value);
  const bool there = (now & sides) != 0;
  // Going from below to above passes through a side that is not allowed.
  unsigned allowed = now == Undefined ? Undefined : there ? sides : (Below | On | Above) & ~sides;
  if (allowed == (Below | Above)) allowed = now;

  const std::uint64_t key = mix(key_of(a), key_of(b));
  const auto [entry, added] = surfaces_by_key_.emplace(key, piece_.surfaces.size());
  Surface& surface = added ? piece_.surfaces.emplace_back(Surface{a, b, key, allowed}) : piece_.surfaces[entry->second];
  surface.sides &= allowed;
  surface.equality = surface.equality || equality;
  return there;
}

Term Freezer::hold_step(Op op, const Term& a) {
  const double n = compute(op, a.value);
  const bool from_below = op == Op::Ceil || (op == Op::Truncate && n <= 0);
  const bool from_above = op == Op::Floor || (op == Op::Truncate && n >= 0);
  const double reach = op == Op::Rint ? 0.5 : 0;
  hold(a, from_below ? n - 1 : n - reach, from_below ? Above : On | Above);
  hold(a, from_above ? n + 1 : n + reach, from_above ? Below : Below | On);
  return n;
}

Term Freezer::operator()(Op op, const Term& a, const Term& b, const Term& c) {
  const bool corner = op == Op::Abs || op == Op::Min || op == Op::Max;
  if ((!a.flows() && !b.flows()) || (corner && corners_allowed_)) return apply(op, a, b, c);
  const auto relation = [&](unsigned sides, bool equality) -> Term {
    // The gap between infinities says nothing.
    if (!identical(a, b) && !std::isinf(a.value) && !std::isinf(b.value)) hold(a, b, sides, equality);
    return compute(op, a.value, b.value);
  };
  switch (op) {
    case Op::Less: return relation(Below, false);
    case Op::LessEqual: return relation(Below | On, false);
    case Op::Equal:
    case Op::Same: return relation(On, true);
    case Op::Abs: return hold(a, 0, On | Above) ? a : -a;
    case Op::Min: return hold(a, b, Below | On) ? a : b;
    case Op::Max: return hold(a, b, On | Above) ? a : b;
    case Op::Signum: hold(a, 0, On); return compute(op, a.value);
    case Op::Floor:
    case Op::Ceil:
    case Op::Rint:
    case Op::Truncate: return hold_step(op, a);
    default: return apply(op, a, b, c);
  }
}

}  // namespace saltus
