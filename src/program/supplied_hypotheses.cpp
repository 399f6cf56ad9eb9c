#include "program/supplied_hypotheses.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "program/resolver.hpp"
#include "syntax/parser.hpp"

namespace saltus {
namespace {

using syntax::Kind;
using syntax::Node;

std::string label(const std::string& class_name, const std::string& name) {
  return class_name == "Main" ? name : class_name + ": " + name;
}

std::string name_of(const Node& hypothesis) {
  return hypothesis.size() == 2 ? hypothesis[0].text : excerpt(hypothesis[0].span.text());
}

/// No model can spell its name.
int add_private_field(Program& program, Class& type, const std::string& name, Expression initial) {
  const int field = static_cast<int>(type.fields.size());
  type.fields.push_back({name, program.symbols.intern(name)});
  type.fields_by_symbol.emplace(type.fields.back().symbol, field);
  type.initialisers.push_back({field, std::move(initial)});
  return field;
}

/// Without any equation, the 2015 semantics would skip to the end time and check nothing on the way.
void keep_time_flowing(Program& program, Class& main) {
  const Expression zero = Expression::of(Value::real(0), main.span);
  const Expression field{Expression::Kind::Field, main.span, add_private_field(program, main, "(awake)", zero)};
  main.body.push_back({Statement::Kind::Equation, main.span, {field, zero}});
}

void unhide_builtins(const Program& program, const Node& node, Class& view) {
  const bool call = node.kind == Kind::Suffixed && node[0].kind == Kind::Name && node[1].kind == Kind::Arguments;
  if (call && find_function(node[0].text)) view.fields_by_symbol.erase(program.symbols.find(node[0].text));
  if (node.kind == Kind::Name && node.text == "pi") view.fields_by_symbol.erase(program.symbols.find("pi"));
  for (const Node& child : node.children) unhide_builtins(program, child, view);
}

}  // namespace

SuppliedHypotheses::SuppliedHypotheses(std::string path, std::string text)
    : source_(std::move(path), std::move(text)), file_(syntax::parse_file(source_, diagnostics)) {
  for (const Node& declaration : file_.declarations) check(declaration);
  if (labels_.empty() && !has_errors(diagnostics)) {
    diagnostics.push_back({Severity::Error,
                           {&source_},
                           "this file has no hypothesis",
                           "write them like model Main(simulator) = always hypothesis \"name\" x < 1"});
  }
}

void SuppliedHypotheses::check(const Node& declaration) {
  const auto refuse = [&](const Node& node, std::string message) {
    diagnostics.push_back({Severity::Error, node.span, std::move(message)});
  };
  const std::string foreign = "a file of hypotheses can hold nothing else";
  if (declaration.kind != Kind::Class) return refuse(declaration, foreign);
  if (declaration[2].size() > 0) refuse(declaration[2][0], foreign);
  for (const Node& statement : declaration[3].children) {
    if (statement.kind != Kind::Hypothesis) {
      refuse(statement, foreign);
      continue;
    }
    labels_.push_back(label(declaration[0].text, name_of(statement)));
    if (std::ranges::count(labels_, labels_.back()) > 1) refuse(statement, "an earlier hypothesis has the same name");
  }
}

void SuppliedHypotheses::add_to(Program& program) const {
  if (!program.main) return;
  Class& main = program.classes[program.main->index];
  // Main may call its parameter anything, and may put something else in it.
  const int simulator = add_private_field(program, main, "(simulator)", {Expression::Kind::Local, main.span, 0});
  keep_time_flowing(program, main);

  for (const Node& declaration : file_.declarations) {
    const Class* found = program.find_class(declaration[0].text);
    if (!found || !found->span.source) {
      program.diagnostics.push_back({Severity::Error, declaration[0].span,
                                     fmt::format("the submission does not define `{}`", declaration[0].text)});
      continue;
    }
    Class& type = program.classes[found->index];
    for (const Node& statement : declaration[3].children) {
      Class view = type;
      unhide_builtins(program, statement, view);
      if (&type == &main && declaration[1].size() > 0)
        view.fields_by_symbol[program.symbols.intern(declaration[1][0].text)] = simulator;
      type.hypotheses.push_back({name_of(statement), Resolver(program, view).resolve(statement.children.back())});
    }
  }
}

std::string label_of(const Class& type, const Hypothesis& hypothesis) {
  return label(type.name, hypothesis.name.value_or(excerpt(hypothesis.condition.span.text())));
}

}  // namespace saltus
