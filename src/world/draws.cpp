#include "world/draws.hpp"

#include <numbers>

namespace saltus {

Draws::Stream& Draws::stream_of(Object& object) {
  const auto [entry, is_new] = positions_.try_emplace(&object, streams_.size());
  if (!is_new) return streams_[entry->second];
  const auto half = [&](std::uint32_t which, double value) {
    return graph_ ? graph_->input(first_input_ + 2 * streams_.size() + which, value) : Term(value);
  };
  return streams_.emplace_back(
      Stream{&object, object.random, half(0, object.random.high()), half(1, object.random.low()), 0});
}

Term Draws::uniform(Object& object, const Term& when) {
  Stream& stream = stream_of(object);
  const Term number = apply(Op::Random, stream.high, stream.low, stream.taken);
  stream.taken = stream.taken + when;
  any_taken_ = either(any_taken_, when);
  if (when.value != 0) object.random.skip(1);
  return number;
}

Term Draws::exponential(Object& object, const Term& when) { return -apply(Op::Log, 1 - uniform(object, when)); }

Term Draws::normal(Object& object, const Term& when) {
  const Term radius = apply(Op::Sqrt, 2 * exponential(object, when));
  return radius * apply(Op::Cos, 2 * std::numbers::pi * uniform(object, when));
}

void Draws::fix() const {
  for (const Stream& stream : streams_) {
    graph_->fix(stream.high);
    graph_->fix(stream.low);
  }
}

}  // namespace saltus
