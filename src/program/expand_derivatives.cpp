// The part of the Expander that differentiates.
#include "program/expander.hpp"

namespace saltus {
namespace {

using Kind = Expression::Kind;

bool is_zero(const Value& value) {
  return value.all_leaves([](const Value& leaf) { return leaf.term().is(0); });
}

}  // namespace

bool has_derivative(const Expression& expression) {
  return expression.kind == Kind::TimeDerivative || expression.kind == Kind::Partial ||
         std::any_of(expression.operands.begin(), expression.operands.end(), has_derivative);
}

Value Expander::expand_partial(const Value& value, const Value& by, const Expression& expression) {
  if (by.is_vector()) {
    Value::Items items;
    for (const Value& variable : by.items()) items.push_back(expand_partial(value, variable, expression));
    return Value::vector(std::move(items));
  }
  const std::optional<std::uint32_t> variable = leaf_number(by);
  if (expression.kind == Kind::Partial && !(variable && leaves_[*variable].is_place())) {
    throw Error(expression.operands[1].span, "a partial derivative must be taken with respect to a field",
                "name the field, or an item of a vector of fields that an equation gives, as in q = (x, y)");
  }
  if (!value.all_leaves(std::mem_fn(&Value::is_number)))
    throw Error(expression.span, "only numbers and vectors of numbers have derivatives");
  const auto slope = [this, variable](std::uint32_t leaf) { return checked_leaf_slope(leaf, variable); };
  return differentiate(value, derivatives_.try_emplace(variable, slope).first->second, expression.span);
}

Value Expander::differentiate(Value value, Derivative& derivative, Span span) {
  value.change_each_leaf([&](Value& leaf) { leaf = Value::real(derivative(leaf.term())); });
  charge(value.weight(), span);
  return value;
}

std::optional<Expression> Expander::primed(const Expression& place) {
  Expression result = place;
  Expression* whole = &result;
  while (whole->kind == Kind::Index) whole = whole->operands.data();
  whole->index = whole->kind == Kind::Member ? program_.symbols.intern(program_.symbols[whole->index] + '\'')
                                             : type_.fields[whole->index].higher;
  return whole->index == no_field ? std::nullopt : std::optional(std::move(result));
}

/// In `x' = (x)'` the definition comes to hold its own field, though it never names it.
Term Expander::checked_leaf_slope(std::uint32_t leaf, const std::optional<std::uint32_t>& by) {
  const Span span = leaves_[leaf].span;
  if (!slopes_under_way_.emplace(leaf, by).second) {
    throw Error(span, "algebraic loop: a derivative of this is needed in its own definition",
                "(x)' means x', so it cannot be part of the equation for x'");
  }
  descend(span);
  const Term slope = leaf_slope(leaf, derivatives_.at(by), by);
  --depth_;
  slopes_under_way_.erase({leaf, by});
  return slope;
}

Term Expander::leaf_slope(std::uint32_t leaf, Derivative& derivative, const std::optional<std::uint32_t>& by) {
  if (leaf == by) return 1;
  const Expression& expression = leaves_[leaf];
  const Expression& whole = expression.whole();
  const bool known_whole = whole.kind == Kind::Field && known_.contains(whole.index);
  if (known_whole) expand(whole);  // if (x)' brought x' in, its definition has not been read yet
  if (const auto known = definitions_.find(leaf); known != definitions_.end()) return derivative(known->second);

  if (!expression.is_place() || known_whole) {
    for_each_part(expression, [&](const Expression& part) {
      const bool varies =
          part.kind == Kind::Member || part.kind == Kind::Local
              ? !by
              : part.kind == Kind::Field && !is_zero(differentiate(expand(part), derivative, part.span));
      if (!varies) return;
      throw Error(expression.span, "this cannot be differentiated symbolically",
                  "derivatives work on arithmetic, functions, and vectors and sums whose size is written in the model");
    });
    return 0;
  }
  if (by) {
    const Expression& variable = leaves_[*by];
    return expression.kind == Kind::Member && variable.kind == Kind::Field &&
           type_.fields[variable.index].symbol == expression.index;
  }
  if (whole.kind == Kind::Member && program_.symbols[whole.index] == "time") return 1;
  if (const std::optional<Expression> higher = primed(expression)) return as_leaf(*higher).term();
  assumed_constant_.emplace(whole.index, whole.span);
  return 0;
}

void Expander::lower_derivatives(Expression& expression) {
  const Kind kind = expression.kind;
  const bool binds = kind == Kind::Let || kind == Kind::Sum;
  if (kind == Kind::TimeDerivative || kind == Kind::Partial || (binds && has_derivative(expression))) {
    expression = to_expression(expand(expression), expression.span);
    return;
  }
  for (Expression& operand : expression.operands) lower_derivatives(operand);
}

}  // namespace saltus
