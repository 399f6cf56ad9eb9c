#include "analysis/linear/dynamics.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "world/walk.hpp"

namespace saltus {
namespace {

using Kind = Statement::Kind;

/// Whether an assignment can stand for an equation: it has no effects, and does not update its own target.
bool acts_as_equation(const Statement& assignment) {
  using Part = Expression::Kind;
  const Expression& target = assignment.operands[0];
  bool acts = true;
  for_each_part(assignment.operands[1], [&](const Expression& part) {
    const bool own = part.kind == target.kind && part.span.text() == target.span.text();
    acts = acts && !own && part.kind != Part::Create && part.kind != Part::Draw;
  });
  return acts;
}

/// Statements by the places that they write. The first for a place counts.
struct Writers {
  void add(const Binding& binding) {
    if (!places.add(binding.place, all.size())) all.push_back(binding);
  }
  const Binding* find(const Place& place) const {
    const std::optional<std::size_t> number = places.find_overlap(place);
    return number ? &all[*number] : nullptr;
  }

  PlaceIndex places;
  std::vector<Binding> all;
};

class DynamicsRecorder {
 public:
  DynamicsRecorder(Simulation& simulation, Dynamics& result)
      : result_(result),
        world_(const_cast<World&>(simulation.world())),
        rules_{.semantics = simulation.program().semantics,
               .located = true,
               .flowing_values_have_no_kind = locates_events(simulation.method())},
        moment_{simulation.time(), simulation.time_step(), simulation.steps()},
        pass_{world_, rules_, moment_, {}, *result.graph, moment_.time, moment_.time_step} {
    for (const auto& [serial, object] : world_.objects()) objects_.push_back(object.get());
    sort_in_walk_order(objects_);
  }

  void record(Names& names, const Ports& ports) {
    find_writers();
    result_.inputs = find_all(names, ports.inputs);
    result_.states = ports.states.empty() ? all_states() : find_all(names, ports.states);
    if (result_.states.size() > most_states) {
      throw Error(fmt::format("there are {} states, and the limit is {}", result_.states.size(), most_states),
                  "choose some with --states");
    }
    for (const Place& input : result_.inputs) free_input(input);
    for (const Place& state : result_.states) require_state(state);
    result_.outputs = ports.outputs.empty() ? result_.states : find_all(names, ports.outputs);
    make_variables();
    find_writers();  // again, since the variable of a loop may hold a state

    evaluator_.before_read = [this](const Place& place) { define(place); };
    for (const Place& state : result_.states) result_.rates.push_back(rate_of(state));
    for (const Place& output : result_.outputs) result_.readings.push_back(number_at(output, output));
    note_held_values();
    // Conditions now see defined fields as functions of the states, and so become guards on the states.
    const Diagnostics notes = result_.notes;
    for (Object* object : objects_) walk(evaluator_, *object, [](const Statement&) {});
    result_.notes = notes;
  }

 private:
  enum class Progress { Waiting, Started, Done };

  void find_writers() {
    definitions_ = rates_ = {};
    std::vector<Binding> assignments;
    for (Object* object : objects_) {
      walk(evaluator_, *object, [&](const Statement& statement) {
        const std::optional<Place> place =
            statement.has_target() ? evaluator_.place_of(statement.operands[0]) : std::nullopt;
        if (!place || place->object == world_.simulator()) return;
        const Binding binding{&statement, *place, evaluator_.scope};
        if (statement.is_equation()) return (statement.kind == Kind::RateOnly ? rates_ : definitions_).add(binding);
        if (acts_as_equation(statement)) assignments.push_back(binding);
      });
    }
    for (const Binding& assignment : assignments) definitions_.add(assignment);
    progress_.assign(definitions_.all.size(), Progress::Waiting);
  }

  std::vector<Place> find_all(Names& names, const std::vector<std::string>& wanted) const {
    std::vector<Place> places;
    PlaceIndex seen;
    for (const std::string& name : wanted) {
      for (const Place& place : find_numbers(world_, names, name)) {
        if (seen.add(place, 0)) throw Error(fmt::format("`{}` is named twice", place.full_name()));
        places.push_back(place);
      }
    }
    return places;
  }

  bool flows(const Place& place) const {
    return (place.declaration().higher != no_field || rates_.find(place)) && !definitions_.find(place);
  }

  /// A clock would add a pole at zero, and never be at rest.
  bool is_clock(const Place& place) const {
    const Field& field = place.declaration();
    if (field.is_derivative() || field.higher == no_field) return false;
    const Place rate = place.in(field.higher);
    const Binding* equation = definitions_.find(rate);
    const bool steady = equation ? equation->right_side().kind == Expression::Kind::Constant
                                 : !flows(rate) && !rate.declaration().defined;
    const Value& speed = equation ? equation->right_side().constant : place.object->fields[field.higher];
    return steady && speed.is_number() && speed.number() == 1;
  }

  std::vector<Place> all_states() {
    PlaceIndex inputs;
    for (const Place& input : result_.inputs) inputs.add(input, 0);
    std::vector<Place> numbers;
    for (Object* object : objects_) {
      for (int field = 0; field < static_cast<int>(object->fields.size()); ++field) {
        if (object->type->fields[field].flows()) append_numbers({object, field}, numbers);
      }
    }
    std::vector<Place> states;
    std::vector<Place> clocks;
    for (const Place& place : numbers) {
      if (!flows(place) || inputs.find_overlap(place)) continue;
      const bool clock = is_clock(place) && !inputs.find_overlap(place.in(place.declaration().higher));
      (clock ? clocks : states).push_back(place);
    }
    if (states.empty()) return clocks;
    if (!clocks.empty())
      result_.notes.push_back(note_at({}, "clocks are left out of the states: " + listed(names_of(clocks))));
    return states;
  }

  void free_input(const Place& input) {
    if (input.object == world_.simulator()) throw Error("a field of the simulator cannot be an input");
    inputs_.add(input, result_.drivers.size());
    const Binding* driver = definitions_.find(input);
    result_.drivers.push_back({driver ? driver->statement : nullptr, driver ? driver->scope.self : nullptr});
  }

  void require_state(const Place& place) const {
    const std::string name = place.full_name();
    if (inputs_.find_overlap(place)) throw Error(fmt::format("`{}` cannot be both a state and an input", name));
    if (const Binding* definition = definitions_.find(place)) {
      throw Error(definition->statement->span, fmt::format("`{}` is not a state, because this defines it", name),
                  "name the variable that it follows, or make it an --output");
    }
    if (!flows(place))
      throw Error(place.declaration().span, fmt::format("`{}` is not a state, because it has no derivative", name));
  }

  void make_variables() {
    for (const std::vector<Place>* places : {&result_.states, &result_.inputs}) {
      for (const Place& place : *places) {
        result_.point.push_back(place.value().number());
        place.store(variable(result_.point.size() - 1));
      }
    }
  }

  Value variable(std::size_t number) { return Value::real(result_.graph->input(number, result_.point[number], true)); }

  /// Evaluates the statements that write a place, unless that has been done.
  void define(const Place& place) {
    if (place.declaration().assigned && !definitions_.find(place) && !flows(place) && !inputs_.find_overlap(place) &&
        place.object->fields[place.field].is_number()) {
      held_.insert(place.object->name_of(place.field));
    }
    definitions_.places.for_each_overlap(place, [this](std::size_t number) {
      const Binding& binding = definitions_.all[number];
      if (binding.place.value().is_scalar() && inputs_.find_overlap(binding.place)) return;
      if (progress_[number] == Progress::Started) {
        note(Severity::Warning, binding, "`{}` depends on itself; the loop is cut at its present value");
      }
      if (progress_[number] != Progress::Waiting) return;
      progress_[number] = Progress::Started;
      try {
        binding.blamed([&] { evaluate(binding); });
      } catch (...) {  // the reader may have been only speculating, and carry on
        progress_[number] = Progress::Waiting;
        throw;
      }
      progress_[number] = Progress::Done;
    });
  }

  void evaluate(const Binding& binding) {
    binding.place.store(evaluator_.evaluate(binding.right_side(), binding.scope));
    const bool fixed = binding.place.value().all_leaves([](const Value& leaf) { return leaf.term().is_constant(); });
    if (!binding.statement->is_equation() && !fixed)
      note(Severity::Note, binding, "`{}` is assigned after every step, which counts as continuous feedback");
    inputs_.for_each_overlap(binding.place, [this](std::size_t input) {
      result_.inputs[input].store(variable(result_.states.size() + input));
    });
  }

  Term rate_of(const Place& state) {
    const Binding* equation = rates_.find(state);
    if (!equation) return number_at(state.in(state.declaration().higher), state);
    return equation->blamed([&] {
      const Value rate = evaluator_.evaluate(equation->right_side(), equation->scope);
      return element(rate, state, equation->place.path.size());
    });
  }

  Term number_at(const Place& place, const Place& user) {
    define(place);
    return blaming(*place.object, place.declaration().span,
                   [&] { return element(place.object->fields[place.field], user, 0); });
  }

  /// The part of a value that belongs to a place, from some depth on. A number stands for a vector of itself.
  static Term element(const Value& value, const Place& place, std::size_t depth) {
    if (value.is_number()) return value.term();
    if (value.is_vector() && depth < place.path.size() && place.path[depth] < value.size())
      return element(value[place.path[depth]], place, depth + 1);
    throw Error(fmt::format("`{}` needs a number here, but gets {}", place.full_name(), describe(value)));
  }

  void note(Severity severity, const Binding& binding, std::string_view pattern) {
    const Span span = binding.statement->span;
    if (std::ranges::count(result_.notes, span, &Diagnostic::span) > 0) return;
    result_.notes.push_back({severity, span, fmt::format(fmt::runtime(pattern), binding.place.full_name())});
  }

  void note_held_values() {
    if (held_.empty()) return;
    result_.notes.push_back(note_at(
        {}, "what changes only in jumps is held at its present value: " + listed({held_.begin(), held_.end()})));
  }

  Dynamics& result_;
  World& world_;
  const Rules rules_;
  const Moment moment_;
  Pass pass_;
  Evaluator evaluator_{pass_};
  std::vector<Object*> objects_;
  Writers definitions_;
  Writers rates_;
  std::vector<Progress> progress_;
  PlaceIndex inputs_;
  std::set<std::string> held_;
};

}  // namespace

Dynamics record_dynamics(Simulation& simulation, Names& names, const Ports& ports) {
  Dynamics dynamics;
  DynamicsRecorder(simulation, dynamics).record(names, ports);
  return dynamics;
}

}  // namespace saltus
