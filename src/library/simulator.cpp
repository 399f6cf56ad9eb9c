#include <fmt/core.h>

#include <cmath>

#include "analysis/variables.hpp"
#include "base/text.hpp"
#include "program/load.hpp"
#include "saltus/saltus.hpp"
#include "simulate/simulation.hpp"

namespace saltus {
namespace {

std::string message_of(const Diagnostic& diagnostic) {
  std::string text = render(diagnostic);
  if (text.ends_with('\n')) text.pop_back();
  return text;
}

/// An Error points into the program's sources, so it is rendered before it leaves the library.
template <class Work>
auto rendering_errors(const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    throw SimulatorError(message_of(error.diagnostic));
  }
}

Value value_for(const std::string& name, SimulatorNumber number) {
  if (const int* whole = std::get_if<int>(&number)) return Value::integer(*whole);
  const double real = std::get<double>(number);
  if (!std::isfinite(real)) throw Error(fmt::format("`{}` cannot be set to {}", excerpt(name), number_text(real)));
  return Value::real(real);
}

/// As a model would write it, with every digit.
std::string literal(const Value& value) {
  return value.kind() == Value::Kind::Real ? fmt::format("{:.17e}", value.number()) : to_text(value);
}

void require_positive(const char* option, std::optional<double> value, bool or_zero = false) {
  if (!value || (std::isfinite(*value) && (*value > 0 || (or_zero && *value == 0)))) return;
  throw Error(fmt::format("`{}` is {}, but must be a number {}", option, number_text(*value),
                          or_zero ? "from 0 up" : "above 0"));
}

void require_one(const std::string& name, const std::vector<Place>& places) {
  if (places.empty()) throw Error(fmt::format("there is no `{}` at this time", excerpt(name)));
  if (places.size() > 1)
    throw Error(fmt::format("`{}` stands for several values: {}", excerpt(name), listed(names_of(places))));
}

std::unique_ptr<Program> load(const std::string& path, const SimulatorOptions& options) {
  LoadOptions load_options;
  for (const auto& [name, number] : options.set) {
    const Value value = value_for(name, number);
    if (name.find('.') == std::string::npos) load_options.parameters.emplace_back(name, literal(value));
  }
  std::unique_ptr<Program> program = load_program(path, load_options);
  std::string errors;
  for (const Diagnostic& diagnostic : program->diagnostics) {
    if (diagnostic.severity == Severity::Error)
      errors += (errors.empty() ? "" : "\n") + message_of(diagnostic);
    else if (options.on_message)
      options.on_message(message_of(diagnostic));
  }
  if (!errors.empty()) throw SimulatorError(errors);
  return program;
}

RunOptions run_options(const Program& program, const SimulatorOptions& options) {
  require_positive("end_time", options.end_time, true);
  require_positive("time_step", options.time_step);
  require_positive("rtol", options.rtol);
  require_positive("atol", options.atol);
  RunOptions run{.end_time = options.end_time, .time_step = options.time_step, .seed = options.seed};
  if (options.method) run.method = method_named(*options.method);
  run.relative_tolerance = options.rtol.value_or(run.relative_tolerance);
  run.absolute_tolerance = options.atol.value_or(run.absolute_tolerance);

  Names names(program, run);
  for (const auto& [name, number] : options.set) {
    if (const auto target = names.find_setting(name)) run.overrides.push_back({*target, value_for(name, number)});
  }
  return run;
}

}  // namespace

struct Simulator::State : Listener {
  State(const std::string& path, const SimulatorOptions& options)
      : tell(options.on_message), program(load(path, options)), run(run_options(*program, options)) {}

  void on_message(const Diagnostic& diagnostic) override { on_print(message_of(diagnostic)); }
  void on_print(const std::string& text) override {
    if (tell) tell(text);
  }

  /// Does something that moves the run on, and throws if that stops it short.
  template <class Work>
  void advance(const Work& work) {
    if (!simulation.running()) throw Error("the run is over, at time " + number_text(simulation.time()));
    work();
    if (simulation.status() == Simulation::Status::Failed) throw SimulatorError(message_of(simulation.failure()));
    if (simulation.status() == Simulation::Status::Zeno)
      throw Error("the run stops at a Zeno point at time " + number_text(simulation.time()));
  }

  std::vector<Place> numbers(const std::string& name) { return find_numbers(simulation.world(), names, name); }

  Place number(const std::string& name) {
    const std::vector<Place> places = numbers(name);
    require_one(name, places);
    return places[0];
  }

  Place variable(const std::string& name) {
    const Selector selector = names.find(name);
    std::vector<Place> places;
    for (const auto& [serial, object] : simulation.world().objects()) {
      const int field = object->type->find(selector.field);
      if (field != no_field && selector.matches(*object, field)) places.push_back({object.get(), field});
    }
    require_one(name, places);
    return places[0];
  }

  std::function<void(const std::string&)> tell;
  std::unique_ptr<Program> program;
  RunOptions run;
  Names names{*program, run};
  Simulation simulation{*program, run, *this};
};

Simulator::Simulator(const std::string& path, const SimulatorOptions& options) {
  rendering_errors([&] {
    state_ = std::make_unique<State>(path, options);
    state_->advance([&] { state_->simulation.start(); });
  });
}

Simulator::Simulator(Simulator&&) noexcept = default;
Simulator& Simulator::operator=(Simulator&&) noexcept = default;
Simulator::~Simulator() = default;

bool Simulator::running() const { return state_->simulation.running(); }
double Simulator::time() const { return state_->simulation.time(); }

bool Simulator::hypotheses_hold() const {
  const std::vector<HypothesisResult>& results = state_->simulation.journal().hypotheses;
  return std::none_of(results.begin(), results.end(), [](const auto& result) { return result.failure_time; });
}

void Simulator::step() {
  rendering_errors([&] { state_->advance([&] { state_->simulation.step(); }); });
}

double Simulator::read(const std::string& name) const {
  return rendering_errors([&] { return state_->number(name).value().number(); });
}

std::vector<double> Simulator::read_all(const std::string& name) const {
  return rendering_errors([&] {
    std::vector<double> numbers;
    for (const Place& place : state_->numbers(name)) numbers.push_back(place.value().number());
    return numbers;
  });
}

std::string Simulator::read_text(const std::string& name) const {
  return rendering_errors([&] {
    const Value value = state_->variable(name).value();
    return value.is_text() ? value.text() : to_text(value);
  });
}

void Simulator::write(const std::string& name, SimulatorNumber value) {
  rendering_errors([&] {
    state_->advance([&] {
      const Place place = state_->number(name);
      if (place.object->type == state_->program->simulator && place.declaration().name == "time")
        throw Error("`simulator.time` cannot be written");
      place.store(value_for(name, value));
      state_->simulation.assign(*place.object, place.field, place.object->fields[place.field]);
    });
  });
}

}  // namespace saltus
