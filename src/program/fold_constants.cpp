#include "program/fold_constants.hpp"

#include <map>
#include <set>

namespace saltus {
namespace {

using Kind = Expression::Kind;

bool is_operation(const Expression& expression) {
  return expression.kind == Kind::Call || expression.kind == Kind::Chain;
}

/// The equations around a block, and the values of those that need nothing but literals.
class Folder {
 public:
  Folder(const Limits& limits, Folder* outer, const Block& block) : limits_(limits), outer_(outer) {
    for (const Statement& statement : block) {
      if (statement.kind == Statement::Kind::Equation && statement.operands[0].kind == Kind::Field)
        definitions_[statement.operands[0].index] = &statement.operands[1];
    }
  }

  /// `counters` are the variables of loops over constants, which count as literals.
  void fold(Block& block, const std::set<int>& counters) {
    for (Statement& statement : block) {
      if (sees_definitions(statement)) {
        for (Expression& operand : std::span(statement.operands).subspan(statement.has_target() ? 1 : 0))
          fold(operand, counters);
      }
      std::set<int> inner_counters = counters;
      if (statement.kind == Statement::Kind::Loop && fold_to_literal(statement.operands[0], counters))
        inner_counters.insert(statement.local);
      for (Block& inner : statement.blocks) Folder(limits_, this, inner).fold(inner, inner_counters);
    }
  }

 private:
  /// An equation reads definitions anyway, and Acumen leaves `x+ = e` as it is written.
  static bool sees_definitions(const Statement& statement) {
    if (statement.kind == Statement::Kind::Assignment) return statement.operands[0].kind == Kind::Member;
    return !statement.is_equation() && statement.kind != Statement::Kind::Terminate &&
           statement.kind != Statement::Kind::Move;
  }

  std::optional<Value> value_of_field(int field, std::size_t depth) {
    const auto definition = definitions_.find(field);
    if (definition == definitions_.end()) return outer_ ? outer_->value_of_field(field, depth) : std::nullopt;
    const auto [entry, first_visit] = values_.try_emplace(field);  // still empty if it is met again, in a loop
    if (first_visit) entry->second = value_of(*definition->second, depth + 1);
    return entry->second;
  }

  std::optional<Value> value_of(const Expression& expression, std::size_t depth) {
    if (expression.kind == Kind::Constant) return expression.constant;
    if (depth > Limits::nesting) return std::nullopt;
    if (expression.kind == Kind::Field) return value_of_field(expression.index, depth);
    if (!is_operation(expression) && expression.kind != Kind::Vector) return std::nullopt;
    Value::Items operands;
    std::size_t weight = 0;
    for (const Expression& operand : expression.operands) {
      std::optional<Value> value = value_of(operand, depth + 1);
      if (!value || (weight += value->weight()) > limits_.vector_length) return std::nullopt;
      operands.push_back(std::move(*value));
    }
    try {
      return is_operation(expression) ? apply_functions(expression, std::move(operands), Dialect::Model, limits_)
                                      : Value::vector(std::move(operands));
    } catch (const Error&) {  // the run reports it, if it gets there
      return std::nullopt;
    }
  }

  bool is_literal(const Expression& expression, const std::set<int>& counters) {
    if (expression.kind == Kind::Local) return counters.contains(expression.index);
    if (expression.kind == Kind::Constant || expression.kind == Kind::Field) return value_of(expression, 0).has_value();
    return (is_operation(expression) || expression.kind == Kind::Vector || expression.kind == Kind::Equal) &&
           std::all_of(expression.operands.begin(), expression.operands.end(),
                       [&](const Expression& operand) { return is_literal(operand, counters); });
  }

  /// Puts values in place of the fields, if that leaves nothing but literals.
  bool fold_to_literal(Expression& expression, const std::set<int>& counters) {
    if (!is_literal(expression, counters)) return false;
    for_each_part(expression, [&](Expression& part) {
      const std::optional<Value> value = part.kind == Kind::Field ? value_of(part, 0) : std::nullopt;
      if (value) part = Expression::of(*value, part.span);
    });
    return true;
  }

  /// A name that stands alone, or beside something that is not a literal, keeps its stored value.
  void fold(Expression& expression, const std::set<int>& counters) {
    if ((is_operation(expression) || expression.kind == Kind::Equal) && fold_to_literal(expression, counters)) return;
    for (Expression& operand : expression.operands) fold(operand, counters);
  }

  const Limits& limits_;
  Folder* outer_;
  std::map<int, const Expression*> definitions_;
  std::map<int, std::optional<Value>> values_;
};

}  // namespace

void fold_constants(const Program& program, Class& type) {
  if (type.dialect != Dialect::Model || program.semantics != Semantics::Of2015) return;
  // Large values are left to the run, which keeps count of their cost.
  const Limits small{.vector_length = 10'000, .operations = 100'000};
  Folder(small, nullptr, type.body).fold(type.body, {});
}

}  // namespace saltus
