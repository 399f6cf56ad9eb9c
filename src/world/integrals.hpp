#pragma once

#include "world/walk.hpp"

namespace saltus {

/// The places that a step integrates. If branches are merged, a place has an integral for each that integrates it.
class Integrals {
 public:
  struct Integral {
    Place place;
    /// The equation that leads to it. Its place is the derivative that it was written for.
    Binding origin;
    /// Whether the rate is the right side of that equation, or else the next higher derivative.
    bool direct;
    /// The place during the step, once that has started. A definition may then be selected in its stead.
    Value state{};

    const Term& when() const { return origin.scope.active; }
    Value higher_value() const { return place.in(place.declaration().higher).value(); }
  };

  Integrals(Pass& pass, Evaluator& evaluator) : pass_(pass), evaluator_(evaluator) {}

  void add(Integral integral);
  /// An equation for x'' integrates x' and x.
  void add_implied_by(const Binding& equation);
  /// From here on, the places hold their values during the step.
  void start();
  void record_flows(const std::function<Value(const Integral&)>& rate_of);

  const std::vector<Integral>& all() const { return all_; }
  const PlaceIndex& places() const { return places_; }

 private:
  /// Visits the integrals of each place, with the condition on which there is one.
  void for_each_place(const std::function<void(std::span<Integral>, const Term&)>& visit);
  std::vector<Term> rates_by_scalar(const Place& place, const Value& rate) const;

  Pass& pass_;
  Evaluator& evaluator_;
  std::vector<Integral> all_;
  PlaceIndex places_;
};

inline bool is_numeric(const Value& value) { return value.all_leaves(std::mem_fn(&Value::is_number)); }
Error unfit_rate(const Place& place, const Value& rate);
/// The same element with one prime fewer. Throws an Error if that is not declared.
Place lower_place(const Place& place);

}  // namespace saltus
