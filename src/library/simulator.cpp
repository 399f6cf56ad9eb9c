#include <fmt/core.h>

#include <cmath>

#include "analysis/variables.hpp"
#include "base/text.hpp"
#include "output/summary.hpp"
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

/// A string joins the symbols. That is safe during a run, since no other run shares this program.
Value value_for(const std::string& name, const SimulatorValue& given, Symbols& symbols) {
  if (const int* whole = std::get_if<int>(&given)) return Value::integer(*whole);
  if (const bool* truth = std::get_if<bool>(&given)) return Value::boolean(*truth ? 1 : 0);
  if (const double* real = std::get_if<double>(&given)) {
    if (!std::isfinite(*real)) throw Error(fmt::format("`{}` cannot be set to {}", excerpt(name), number_text(*real)));
    return Value::real(*real);
  }
  const std::string text = decode_text(std::get<std::string>(given));
  if (text.find_first_of("\"\n") != std::string::npos)
    throw Error(fmt::format("`{}` cannot be set to a string with a double quote or a line end", excerpt(name)));
  return Value::symbol(Value::Kind::String, symbols, text);
}

/// As a model would write it, with every digit.
std::string literal(const Value& value) {
  if (value.is_text()) return '"' + value.text() + '"';
  return value.kind() == Value::Kind::Real ? fmt::format("{:.17e}", value.number()) : to_text(value);
}

void require_positive(const char* option, std::optional<double> value, bool or_zero = false) {
  if (!value || (std::isfinite(*value) && (*value > 0 || (or_zero && *value == 0)))) return;
  throw Error(fmt::format("`{}` is {}, but must be a number {}", option, number_text(*value),
                          or_zero ? "from 0 up" : "above 0"));
}

Place only_one(const std::string& name, const std::vector<Place>& places) {
  if (places.empty()) throw Error(fmt::format("there is no `{}` at this time", excerpt(name)));
  if (places.size() > 1)
    throw Error(fmt::format("`{}` stands for several values: {}", excerpt(name), listed(names_of(places))));
  return places[0];
}

LoadOptions load_options(const SimulatorOptions& options) {
  LoadOptions load;
  if (options.semantics) {
    if (*options.semantics < 2013 || *options.semantics > 2015)
      throw Error(fmt::format("`semantics` is {}, but must be 2013, 2014 or 2015", *options.semantics));
    load.semantics = static_cast<Semantics>(*options.semantics);
  }
  for (const auto& [name, limit] : options.limits) load.files.limits.set(fmt::format("{}={}", name, limit));
  Symbols scratch;
  for (const auto& [name, given] : options.set) {
    if (name.find('.') == std::string::npos)
      load.parameters.emplace_back(name, literal(value_for(name, given, scratch)));
  }
  return load;
}

std::unique_ptr<Program> load(const std::string& path, const SimulatorOptions& options) {
  std::unique_ptr<Program> program = load_program(path, load_options(options));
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

RunOptions run_options(Program& program, const SimulatorOptions& options) {
  require_positive("end_time", options.end_time, true);
  require_positive("time_step", options.time_step);
  require_positive("rtol", options.rtol);
  require_positive("atol", options.atol);
  RunOptions run{.end_time = options.end_time, .time_step = options.time_step, .seed = options.seed};
  if (options.method) run.method = method_named(*options.method);
  run.relative_tolerance = options.rtol.value_or(run.relative_tolerance);
  run.absolute_tolerance = options.atol.value_or(run.absolute_tolerance);

  Names names(program, run);
  for (const auto& [name, given] : options.set) {
    if (auto setting = resolve_setting(program, names, name, value_for(name, given, program.symbols)))
      run.overrides.push_back(std::move(*setting));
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
    if (const auto breakdown = breakdown_of(simulation)) throw SimulatorError(message_of(*breakdown));
    if (simulation.running()) return;
    for (const Diagnostic& warning : unused_settings_of(simulation)) on_message(warning);
  }

  std::vector<Place> numbers(const std::string& name) { return find_numbers(simulation.world(), names, name); }
  Place place(const std::string& name) { return only_one(name, find_places(simulation.world(), names, name)); }

  void write(const std::string& name, const SimulatorValue& given) {
    const Place target = place(name);
    if (target.object->type == program->simulator && target.declaration().name == "time")
      throw Error("`simulator.time` cannot be written");
    const Value& old = target.value();
    const Value value = value_for(name, given, program->symbols);
    if (old.is_number() ? !value.is_number() : old.kind() != value.kind())
      throw Error(fmt::format("`{}` is {}, and cannot be set to {}", excerpt(name), describe(old), describe(value)));
    target.store(value);
    simulation.assign(*target.object, target.field, target.object->fields[target.field]);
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
  return rendering_errors([&] { return only_one(name, state_->numbers(name)).value().number(); });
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
    const Value value = state_->place(name).value();
    return value.is_text() ? value.text() : to_text(value);
  });
}

void Simulator::write(const std::string& name, const SimulatorValue& value) {
  rendering_errors([&] { state_->advance([&] { state_->write(name, value); }); });
}

}  // namespace saltus
