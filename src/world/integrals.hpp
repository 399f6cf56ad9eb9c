#pragma once

#include "world/walk.hpp"

namespace saltus {

/// The places that a step integrates.
class Integrals {
 public:
  struct Integral {
    Place place;
    /// The equation that leads to it. Its place is the derivative that it was written for.
    Binding origin;
    /// Whether the rate is the right side of that equation, or else the next higher derivative.
    bool direct;

    Value higher_value() const { return place.in(place.declaration().higher).value(); }
  };

  explicit Integrals(Pass& pass) : pass_(pass) {}

  void add(Integral integral);
  /// An equation for x'' integrates x' and x.
  void add_implied_by(const Binding& equation);
  /// From here on, the places hold their values during the step.
  void start();
  void record_flows(const std::function<Value(const Integral&)>& rate_of);

  const std::vector<Integral>& all() const { return all_; }
  const PlaceIndex& places() const { return places_; }

 private:
  void record_flow(const Integral& integral, const Value& rate);

  Pass& pass_;
  std::vector<Integral> all_;
  PlaceIndex places_;
};

inline bool is_numeric(const Value& value) { return value.all_leaves(std::mem_fn(&Value::is_number)); }
Error unfit_rate(const Place& place, const Value& rate);
/// The same element with one prime fewer. Throws an Error if that is not declared.
Place lower_place(const Place& place);

}  // namespace saltus
