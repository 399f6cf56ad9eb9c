#include "world/integrals.hpp"

#include <fmt/core.h>

#include "program/faults.hpp"

namespace saltus {
namespace {

template <class Work>
void blamed(const Integrals::Integral& integral, const Work& work) {
  const Statement* statement = integral.origin.statement;
  blaming(*integral.origin.scope.self, statement ? statement->span : integral.place.declaration().span, work);
}

}  // namespace

Error unfit_rate(const Place& place, const Value& rate) {
  return Error(fmt::format("`{}` is {}, so it cannot change at a rate that is {}", place.name(),
                           describe(place.value()), describe(rate)),
               "a variable and its derivative must be numbers, or vectors of one size");
}

Place lower_place(const Place& place) {
  const Field& field = place.declaration();
  if (field.lower == no_field) throw no_lower_derivative(field);
  return place.in(field.lower);
}

void Integrals::add(Integral integral) {
  const std::optional<std::size_t> clash = places_.add(integral.place, all_.size());
  if (!clash) return all_.push_back(std::move(integral));
  const Integral& first = all_[*clash];
  // Equations for x' and x'' both integrate x. If one object states both, a better message follows for x'.
  const bool one_owner = first.origin.scope.self == integral.origin.scope.self;
  if (first.place.path != integral.place.path || (first.direct != integral.direct && !one_owner)) {
    throw two_writes(integral.place.name() + '\'', *first.origin.statement, *integral.origin.statement);
  }
}

void Integrals::add_implied_by(const Binding& equation) {
  if (equation.statement->kind == Statement::Kind::RateOnly) return add({equation.place, equation, true});
  if (equation.statement->kind == Statement::Kind::ValueOnly) return;
  for (Place place = equation.place; place.declaration().is_derivative();) {
    const bool direct = place.field == equation.place.field;
    place = lower_place(place);
    add({place, equation, direct});
  }
}

void Integrals::start() {
  // Like fields are sorted together, so that they can run as vectors.
  const auto key = [](const Place& p) { return std::tie(p.object->type->index, p.field); };
  std::stable_sort(all_.begin(), all_.end(), [&](const Integral& a, const Integral& b) {
    if (key(a.place) != key(b.place)) return key(a.place) < key(b.place);
    return std::tie(a.place.object->serial, a.place.path) < std::tie(b.place.object->serial, b.place.path);
  });
  for (const Integral& integral : all_) {
    blamed(integral, [&] {
      Value state = integral.place.value();
      state.change_each_leaf([&](Value& leaf) {
        if (!leaf.is_number())
          throw Error(fmt::format("`{}` is {}, so it cannot flow", integral.place.name(), describe(leaf)));
        leaf = Value::real(pass_.graph.alias(leaf.term()));
      });
      integral.place.store(std::move(state));
    });
  }
}

void Integrals::record_flows(const std::function<Value(const Integral&)>& rate_of) {
  for (const Integral& integral : all_) blamed(integral, [&] { record_flow(integral, rate_of(integral)); });
}

void Integrals::record_flow(const Integral& integral, const Value& rate) {
  const Value& state = integral.place.value();
  const bool may_be_longer =
      pass_.rules.semantics != Semantics::Of2015 && rate.scalars() > state.scalars() && state.is_vector();
  if (!is_numeric(rate) || !(rate.is_scalar() || rate.scalars() == state.scalars() || may_be_longer)) {
    throw unfit_rate(integral.place, rate);
  }
  std::vector<Term> rates;
  rate.for_each_leaf([&](const Value& leaf) { rates.push_back(leaf.term()); });
  std::size_t next = 0;
  state.for_each_leaf([&](const Value& leaf) {
    pass_.flows.push_back({leaf.term(), rates[rate.is_scalar() ? 0 : next++], !integral.direct, integral.place.object,
                           integral.place.field, integral.origin.statement});
  });
}

}  // namespace saltus
