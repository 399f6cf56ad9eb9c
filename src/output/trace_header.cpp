#include "output/trace_header.hpp"

#include <nlohmann/json.hpp>

#include "program/modes.hpp"

namespace saltus {
namespace {

using Json = nlohmann::ordered_json;
using Kind = Expression::Kind;

/// The value of arithmetic on literals, such as `pi/20`.
std::optional<Value> literal_value(const Expression& expression, const Program& program) {
  if (expression.kind == Kind::Constant)
    return expression.constant.is_number() ? std::optional(expression.constant) : std::nullopt;
  if (expression.kind != Kind::Call && expression.kind != Kind::Chain) return std::nullopt;
  Value::Items values;
  for (const Expression& operand : expression.operands) {
    const std::optional<Value> value = literal_value(operand, program);
    if (!value) return std::nullopt;
    values.push_back(*value);
  }
  try {
    const Value result = apply_functions(expression, std::move(values), Dialect::Model, program.files.limits);
    return result.is_number() ? std::optional(result) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

class ParameterList {
 public:
  ParameterList(const Program& program, const std::vector<Override>& overrides)
      : program_(program), overrides_(overrides) {}

  Json build() {
    std::map<int, std::vector<const Expression*>> creations;  // by class
    const auto note = [&](const Expression& value) {
      if (value.kind != Kind::Create || value.operands[0].constant.kind() != Value::Kind::Class) return;
      creations[program_.class_of(value.operands[0].constant).index].push_back(&value);
    };
    for (const Class& type : program_.classes) {
      for (const Initialiser& initialiser : type.initialisers) note(initialiser.value);
      for_each_statement(type.body, [&](const Statement& statement) { note(statement.operands.back()); });
    }
    add_initial_values("", *program_.main);
    for (const auto& [field, value] : program_.main->initialisers) {
      for (const auto& [index, sites] : creations) {
        const bool one_of_several = sites.size() > 1 && std::count(sites.begin(), sites.end(), &value) > 0;
        if (one_of_several) add_arguments(program_.main->fields[field].name + '.', program_.classes[index], value);
      }
    }
    for (const auto& [index, sites] : creations) {
      const Class& type = program_.classes[index];
      if (sites.size() == 1) add_arguments(type.name + '.', type, *sites[0]);
      if (type.span.source) add_initial_values(type.name + '.', type);
    }
    return list_;
  }

 private:
  void add_initial_values(const std::string& prefix, const Class& type) {
    for (int index = 0; index < static_cast<int>(type.fields.size()); ++index) {
      const Expression* value = type.initial_value(index);
      if (value && !type.fields[index].defined) add(prefix, type.fields[index], *value);
    }
  }

  void add_arguments(const std::string& prefix, const Class& type, const Expression& creation) {
    for (std::size_t i = 0; i < type.parameters.size() && i + 1 < creation.operands.size(); ++i) {
      add(prefix, type.fields[type.parameters[i]], creation.operands[i + 1]);
    }
  }

  void add(const std::string& prefix, const Field& field, const Expression& expression) {
    std::optional<Value> value = literal_value(expression, program_);
    if (!value || field.is_display()) return;
    const bool integer = value->kind() == Value::Kind::Integer && !field.flows();
    for (const Override& given : overrides_) {
      if (given.target.name() == prefix + field.name) value = given.value;
    }
    if (!value->is_number() || !std::isfinite(value->number())) return;
    Json& entry =
        list_.emplace_back(Json{{"name", prefix + field.name}, {"value", value->number()}, {"integer", integer}});
    if (!field.unit.empty()) entry["unit"] = field.unit;
  }

  const Program& program_;
  const std::vector<Override>& overrides_;
  Json list_ = Json::array();
};

Json describe_modes(const Program& program) {
  Json list = Json::array();
  for (const ModeDiagram& diagram : mode_diagrams(program)) {
    Json edges = Json::array();
    for (const ModeDiagram::Edge& edge : diagram.edges) {
      edges.push_back({{"from", edge.from},
                       {"to", edge.to},
                       {"guard", edge.guard},
                       {"source", edge.span.source->index()},
                       {"line", edge.span.line()}});
    }
    list.push_back({{"class", diagram.type->name},
                    {"variable", diagram.variable ? Json(diagram.type->fields[*diagram.variable].name) : Json()},
                    {"states", diagram.states},
                    {"edges", edges}});
  }
  return list;
}

}  // namespace

std::string trace_header(const Simulation& simulation, const std::vector<Override>& overrides) {
  const Program& program = simulation.program();
  Json sources = Json::array();
  for (const Source& source : program.sources) sources.push_back({{"path", source.path()}, {"text", source.text()}});
  const Json header = {{"type", "header"},
                       {"format", "saltus-trace"},
                       {"version", 1},
                       {"model", program.sources.front().path()},
                       {"dialect", name_of(program.dialect)},
                       {"semantics", std::to_string(static_cast<int>(program.semantics))},
                       {"method", name_of(simulation.method())},
                       {"end_time", std::isfinite(simulation.end_time()) ? Json(simulation.end_time()) : Json("inf")},
                       {"sources", sources},
                       {"parameters", ParameterList(program, overrides).build()},
                       {"modes", describe_modes(program)}};
  return header.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace saltus
