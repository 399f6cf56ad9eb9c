#include "analysis/linear/control_law.hpp"

#include <fmt/core.h>

namespace saltus {
namespace {

/// How an object's code names each object that it can reach: "" for itself, then "cart.", "cart.wheel." and so on.
using Prefixes = std::map<const Object*, std::string>;

Prefixes prefixes_from(const Object& host) {
  Prefixes prefixes{{&host, ""}};
  for (std::deque pending{&host}; !pending.empty(); pending.pop_front()) {
    const Object& holder = *pending.front();
    for (std::size_t i = 0; i < holder.fields.size(); ++i) {
      const Object* held = holder.fields[i].kind() == Value::Kind::Reference ? object_in(holder.fields[i]) : nullptr;
      if (held && prefixes.emplace(held, prefixes[&holder] + holder.type->fields[i].name + '.').second)
        pending.push_back(held);
    }
  }
  return prefixes;
}

/// Adds `factor*name` with its sign. An empty name makes it a constant.
void append_term(std::string& sum, double factor, const std::string& name = "") {
  if (factor == 0) return;
  sum += sum.empty() ? (factor < 0 ? "-" : "") : (factor < 0 ? " - " : " + ");
  sum += fmt::format("{:.6g}{}{}", std::abs(factor), name.empty() ? "" : "*", name);
}

std::string equation_for(std::size_t input, const Dynamics& dynamics, const LinearModel& model, const Matrix& k,
                         const Prefixes& prefixes) {
  const auto name = [&](const Place& place) {
    return prefixes.empty() ? place.full_name() : prefixes.at(place.object) + place.name();
  };
  std::string sum;
  append_term(sum, model.point[dynamics.states.size() + input]);
  for (std::size_t i = 0; i < dynamics.states.size(); ++i) {
    std::string deviation = name(dynamics.states[i]);
    append_term(deviation, -model.point[i]);
    append_term(sum, -k[input][i], model.point[i] == 0 ? deviation : '(' + deviation + ')');
  }
  return name(dynamics.inputs[input]) + " = " + (sum.empty() ? "0" : sum);
}

ControlLaw law_for(std::size_t input, const Dynamics& dynamics, const LinearModel& model, const Matrix& k) {
  const Act& driver = dynamics.drivers[input];
  Object* const owner = dynamics.inputs[input].object;
  const std::string replacing =
      driver.statement ? fmt::format(", in place of the statement on line {}", driver.statement->span.line()) : "";
  // Only a variable's object and its parent may drive it.
  for (const Object* host : {driver.object, owner, owner->parent}) {
    const Prefixes prefixes = host ? prefixes_from(*host) : Prefixes();
    const auto reached = [&](const Place& place) { return prefixes.contains(place.object); };
    if (prefixes.contains(owner) && std::ranges::all_of(dynamics.states, reached))
      return {equation_for(input, dynamics, model, k, prefixes), fmt::format("in `{}`{}", host->type->name, replacing)};
  }
  return {equation_for(input, dynamics, model, k, {}),
          "with whole names, since no object that can drive the input refers to all the states"};
}

}  // namespace

std::vector<ControlLaw> control_laws(const Dynamics& dynamics, const LinearModel& model, const Matrix& k) {
  std::vector<ControlLaw> laws;
  for (std::size_t input = 0; input < k.size(); ++input) laws.push_back(law_for(input, dynamics, model, k));
  return laws;
}

}  // namespace saltus
