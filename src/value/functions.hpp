#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "base/dialect.hpp"
#include "base/limits.hpp"
#include "value/value.hpp"

namespace saltus {

/// One use of an operator or built-in function.
struct Call {
  std::string_view name;
  std::span<const Value> arguments;
  Dialect dialect;
  const Limits& limits;

  const Value& operator[](std::size_t index) const { return arguments[index]; }
  /// The refusal of these arguments; `needs` says what would do, as in "two numbers".
  Error refusal(std::string_view needs, std::string hint = "") const;
};

/// An operator or built-in function that depends on nothing but its arguments.
struct Function {
  std::string_view name;
  std::size_t fewest_arguments;
  std::size_t most_arguments;
  Value (*apply)(const Call&);
};

/// By its name, or its symbol as the model dialect spells it. Prefix minus is "negate" and a range is ":".
const Function* find_function(std::string_view name);
/// The names that a model can call.
std::vector<std::string> function_names();

/// Applies a scalar operation to numbers or, item by item, to vectors; a number goes with every item.
Value by_element(Op op, const Call& call);

}  // namespace saltus
