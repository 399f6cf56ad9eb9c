#include <fmt/core.h>

#include <numbers>

#include "base/text.hpp"
#include "program/resolver.hpp"
#include "program/scene_syntax.hpp"

namespace saltus {
namespace {

using Kind = Expression::Kind;
using Syntax = syntax::Kind;

struct Colour {
  std::string_view name;
  double red, green, blue;
};
constexpr Colour colours[] = {{"red", 1, 0, 0},   {"green", 0, 1, 0},  {"blue", 0, 0, 1}, {"white", 1, 1, 1},
                              {"black", 0, 0, 0}, {"yellow", 1, 1, 0}, {"cyan", 0, 1, 1}, {"magenta", 1, 0, 1}};

std::optional<Value> find_constant(std::string_view name) {
  if (name == "pi") return Value::real(std::numbers::pi);
  for (const Colour& c : colours) {
    if (c.name == name) return Value::vector({Value::real(c.red), Value::real(c.green), Value::real(c.blue)});
  }
  return std::nullopt;
}

/// A function that needs more than its arguments' values.
struct SpecialForm {
  std::string_view name;
  std::size_t fewest_arguments;
  std::size_t most_arguments;
  Kind kind;
  Distribution distribution = Distribution::Acumen;
};
constexpr SpecialForm special_forms[] = {
    {"print", 1, 2, Kind::Print},
    {"dif", 2, 2, Kind::Partial},
    {"typeOf", 1, 1, Kind::Constant},
    {"type", 1, 1, Kind::Constant},
    {"rand", 0, 0, Kind::Draw},
    {"uniform", 0, 2, Kind::Draw, Distribution::Uniform},
    {"normal", 0, 2, Kind::Draw, Distribution::Normal},
    {"exponential", 0, 1, Kind::Draw, Distribution::Exponential},
};

const SpecialForm* find_special_form(std::string_view name) {
  for (const SpecialForm& form : special_forms) {
    if (form.name == name) return &form;
  }
  return nullptr;
}

bool is_callable(std::string_view name) { return find_special_form(name) || (find_function(name) && name != "negate"); }

std::string_view base_of(std::string_view name) { return name.substr(0, name.find('\'')); }

/// Wrapping without the copy that an initialiser list makes.
Expression wrapped(Kind kind, Span span, Expression operand, int index = 0) {
  Expression result{kind, span, index};
  result.operands.push_back(std::move(operand));
  return result;
}

void require_shallow(std::size_t levels, Span span) {
  constexpr std::size_t longest = 32;
  if (levels > longest) throw Error(span, fmt::format("this is nested too deeply: the limit is {} in a row", longest));
}

}  // namespace

Resolver::Resolver(Program& program, Class& type, Diagnostics* diagnostics)
    : program_(program), type_(type), diagnostics_(diagnostics ? *diagnostics : program.diagnostics) {}

Expression Resolver::resolve(const Node& node) {
  constexpr int most_faults = 200;  // each one searches all names for a guess
  if (faults_ > most_faults) return {Kind::Fault, node.span};
  const std::size_t visible_locals = locals_.size();
  try {
    return resolve_unchecked(node);
  } catch (Error& error) {
    error.locate(node.span);
    diagnostics_.push_back(error.diagnostic);
    ++faults_;
    locals_.resize(visible_locals);
    return {Kind::Fault, node.span};
  }
}

std::vector<Expression> Resolver::resolve_all(std::span<const Node> nodes) {
  std::vector<Expression> expressions;
  for (const Node& node : nodes) expressions.push_back(resolve(node));
  return expressions;
}

Expression Resolver::resolve_unchecked(const Node& node) {
  switch (node.kind) {
    case Syntax::Integer:
    case Syntax::Real: return resolve_number(node, false);
    case Syntax::String: return text_constant(node.text, node.span);
    case Syntax::Boolean: return Expression::of(Value::boolean(node.text == "true"), node.span);
    case Syntax::Name: return resolve_name(node);
    case Syntax::Chain: return resolve_chain(node);
    case Syntax::Negation:
      if (node[0].kind == Syntax::Integer || node[0].kind == Syntax::Real) return resolve_number(node, true);
      return Expression::call("negate", node.span, resolve_all(node.children));
    case Syntax::Parentheses: return resolve_parentheses(node);
    case Syntax::Brackets: return {Kind::Vector, node.span, 0, resolve_all(node.children)};
    case Syntax::Interval:
      return Expression::of(Value::real((resolve(node[0]).constant.number() + resolve(node[1]).constant.number()) / 2),
                            node.span);
    case Syntax::Suffixed: return resolve_suffixed(node);
    case Syntax::Let:
    case Syntax::Sum: return resolve_binder(node);
    case Syntax::Creation: return resolve_creation(node);
    case Syntax::Scene: return resolve_scene(node, program_.symbols, [&](const Node& value) { return resolve(value); });
    default: throw Error("this is not an expression");
  }
}

Expression Resolver::text_constant(std::string_view text, Span span) {
  return Expression::of(Value::symbol(Value::Kind::String, program_.symbols, text), span);
}

Expression Resolver::resolve_number(const Node& node, bool negative) {
  const Node& digits = negative ? node[0] : node;
  std::optional<double> magnitude = parse_number(digits.text);
  if (!magnitude && digits.text.find("e-") != std::string::npos) magnitude = 0;
  if (!magnitude) throw Error("this number is too large: the largest is about 1.8e308");
  const double number = negative ? -*magnitude : *magnitude;
  if (digits.kind == Syntax::Real) return Expression::of(Value::real(number), node.span);
  if (number != to_integer(number)) {
    throw Error("this integer is too large: the largest is 2147483647", "add `.0` to make it a real number");
  }
  return Expression::of(Value::integer(wrap(number)), node.span);
}

int Resolver::bind(const std::string& name) { return locals_.emplace_back(name, next_local_++).second; }

std::optional<Expression> Resolver::find_variable(const Node& name) {
  for (auto local = locals_.rbegin(); local != locals_.rend(); ++local) {
    if (local->first == name.text) return Expression{Kind::Local, name.span, local->second};
  }
  const int field = type_.find_symbol(program_.symbols.find(name.text));
  if (field == no_field || (initialised_ && !(*initialised_)[field])) return std::nullopt;
  return Expression{Kind::Field, name.span, field};
}

Expression Resolver::resolve_name(const Node& name) {
  if (name.text == "self") return {Kind::Self, name.span};
  const std::optional<Expression> variable = find_variable(name);
  const bool bound =
      variable && variable->kind == Kind::Local && static_cast<std::size_t>(variable->index) >= type_.parameters.size();
  const Class* type = program_.find_class(base_of(name.text));
  if (type && !bound && (type->span.source || !variable)) return Expression::of(type->value, name.span);

  // Acumen's initial values do not see each other, so there a constant is not hidden by an earlier entry.
  const std::optional<Value> constant = find_constant(name.text);
  if (variable && !(constant && initialised_ && variable->kind == Kind::Field)) return *variable;
  if (constant) return Expression::of(*constant, name.span);
  if (name.text == "children" || name.text == "parent" || name.text == "className") {
    return wrapped(Kind::Member, name.span, {Kind::Self, name.span}, program_.symbols.intern(name.text));
  }
  throw explain_unknown(name);
}

Error Resolver::explain_unknown(const Node& name) const {
  const std::string_view section = type_.dialect == Dialect::Class ? "private" : "initially";
  if (type_.find(name.text) != no_field) {
    return {name.span, fmt::format("`{}` has no value yet at this point of `{}`", name.text, section),
            "an initial value can read only the parameters and the entries before it"};
  }
  std::vector<std::string> candidates = type_.field_names();
  for (const auto& local : locals_) candidates.push_back(local.first);
  for (const Class& type : program_.classes) candidates.push_back(type.name);
  for (const Colour& colour : colours) candidates.emplace_back(colour.name);
  candidates.insert(candidates.end(), {"pi", "self", "true", "false", "children"});

  const bool derivative = name.text.ends_with('\'') && type_.find(base_of(name.text)) != no_field;
  std::string hint = derivative ? "" : did_you_mean(name.text, candidates);
  if (is_callable(name.text)) hint = fmt::format("to call the function, write {}(...)", name.text);
  if (name.text == "simulator") hint = "only Main has the simulator; pass it on as an argument";
  if (name.text == "t" || name.text == "time")
    hint =
        fmt::format("for a clock, declare {0} and {0}' under `{1}` and add the equation {0}' = 1", name.text, section);
  if (name.text == "e" && hint.empty()) hint = "write e to the power x as exp(x)";
  if (hint.empty()) {
    hint = fmt::format("declare it under `{}`, as in {} {} {}", section, name.text,
                       type_.dialect == Dialect::Class ? ":=" : "=", name.text.starts_with("_3D") ? "()" : "0");
  }
  return {name.span, fmt::format("`{}` is not declared in `{}`", name.text, type_.name), hint};
}

Expression Resolver::resolve_chain(const Node& node) {
  Expression chain{Kind::Chain, node.span};
  for (std::size_t i = 0; i < node.size(); i += 2) chain.operands.push_back(resolve(node[i]));
  const std::string& first = node[1].text;
  if (first == "+/-") return std::move(chain.operands[0]);
  if (first == ":") return Expression::call(":", node.span, std::move(chain.operands));
  if (first == "&&" || first == "||") {
    chain.kind = first == "&&" ? Kind::And : Kind::Or;
    return chain;
  }
  if (first != "==" && first != "<>") {
    for (std::size_t i = 1; i < node.size(); i += 2) chain.functions.push_back(find_function(node[i].text));
    return chain;
  }
  require_shallow(chain.operands.size(), node.span);
  Expression result = std::move(chain.operands[0]);
  for (std::size_t i = 1; i < chain.operands.size(); ++i) {
    result = wrapped(Kind::Equal, node.span.to(node[2 * i].span), std::move(result));
    result.operands.push_back(std::move(chain.operands[i]));
    if (node[2 * i - 1].text == "==") continue;
    const Span span = result.span;
    result = wrapped(Kind::Call, span, std::move(result));
    result.functions = {find_function("not")};
  }
  return result;
}

Expression Resolver::resolve_parentheses(const Node& node) {
  if (node.size() == 1) return resolve(node[0]);
  Expression vector{Kind::Vector, node.span, 0, resolve_all(node.children)};
  const bool column = std::all_of(node.children.begin(), node.children.end(), [](const Node& item) {
    return item.kind == Syntax::Parentheses && item.size() == 1;
  });
  if (column) {
    for (Expression& item : vector.operands) {
      const Span span = item.span;
      item = wrapped(Kind::Vector, span, std::move(item));
    }
  }
  return vector;
}

Expression Resolver::resolve_suffixed(const Node& node) {
  require_shallow(node.size(), node.span);
  Expression result;
  std::size_t next = 1;
  std::size_t primes = 0;  // not yet applied: a bracket may turn them into a partial derivative
  if (node[0].kind == Syntax::Name && node[1].kind == Syntax::Brackets) {
    const std::string base(base_of(node[0].text));
    primes = node[0].text.size() - base.size();
    result = resolve({Syntax::Name, node[0].span, base});
  } else if (node[0].kind == Syntax::Name && node[1].kind == Syntax::Arguments) {
    result = resolve_call(node[0], node[next++]);
  } else if (node[1].kind == Syntax::Arguments && (node[0].kind == Syntax::Integer || node[0].kind == Syntax::Real)) {
    throw Error(node[1].span, "an operator is missing before this parenthesis", "a product needs `*`, as in 2*(x + 1)");
  } else {
    result = resolve(node[0]);
  }

  for (; next < node.size(); ++next) {
    const Node& suffix = node[next];
    const Span span = node.span.to(suffix.span);
    if (suffix.kind == Syntax::Member || suffix.kind == Syntax::HasMember) {
      result = resolve_member(std::move(result), suffix);
    } else if (suffix.kind == Syntax::Arguments) {
      const bool one_by_one = node[next - 1].kind == Syntax::Member;  // o.M(a, b) is o.M(a)(b)
      require_shallow(suffix.size(), span);
      for (std::size_t i = 0; i < suffix.size(); ++i) {
        if (i == 0 || one_by_one) result = wrapped(Kind::Index, span, std::move(result));
        result.operands.push_back(resolve(suffix[i]));
      }
    } else if (suffix.kind == Syntax::Primes) {
      primes = suffix.text.size();
      require_shallow(primes, span);
      if (next + 1 < node.size() && node[next + 1].kind == Syntax::Brackets) continue;
      for (; primes > 0; --primes) result = wrapped(Kind::TimeDerivative, span, std::move(result));
    } else {
      if (primes == 0 || suffix.size() == 0) {
        throw Error(suffix.span, "square brackets belong to a partial derivative, as in L'[x]",
                    "an item of a vector is written v(0)");
      }
      require_shallow(primes, span);
      Expression by =
          suffix.size() == 1 ? resolve(suffix[0]) : Expression{Kind::Vector, span, 0, resolve_all(suffix.children)};
      // Each prime takes a copy, so nesting would multiply them.
      for_each_part(by, [&](const Expression& part) {
        if (primes > 1 && part.kind == Kind::Partial)
          throw Error(part.span, "a partial derivative must be taken with respect to a field");
      });
      for (; primes > 0; --primes) {
        result = wrapped(Kind::Partial, span, std::move(result));
        result.operands.push_back(by);
      }
    }
  }
  return result;
}

Expression Resolver::resolve_member(Expression object, const Node& member) {
  const Span span = object.span.to(member.span);
  const int symbol = program_.symbols.intern(member[0].text);
  const int own = type_.find_symbol(symbol);
  if (member.kind == Syntax::HasMember) return wrapped(Kind::HasMember, span, std::move(object), symbol);
  if (object.kind == Kind::Self && own != no_field && !initialised_) return {Kind::Field, span, own};
  return wrapped(Kind::Member, span, std::move(object), symbol);
}

Expression Resolver::resolve_call(const Node& name, const Node& arguments) {
  const Span span = name.span.to(arguments.span);
  std::vector<Expression> operands = resolve_all(arguments.children);
  const std::optional<Expression> variable = find_variable(name);
  const bool callable = is_callable(name.text);
  // These are reserved in Acumen, or cannot be hidden there by an earlier initial value.
  const bool keyword = name.text == "zeros" || name.text == "ones" || name.text == "dif";
  const bool hides = variable && !(callable && (initialised_ && variable->kind == Kind::Field)) &&
                     !(keyword && (type_.dialect == Dialect::Model) == (name.text != "dif"));
  if (hides ||
      (!callable && (find_constant(name.text) || name.text == "children" || type_.find(name.text) != no_field))) {
    if (operands.empty()) throw Error(span, "an index is missing between these parentheses");
    require_shallow(operands.size(), span);
    operands.insert(operands.begin(), hides ? *variable : resolve_name(name));
    return {Kind::Index, span, 0, std::move(operands)};
  }

  // Acumen looks a function up only when it is evaluated, so a wrong call that never runs is no error.
  const auto fault = [&](const std::string& message, const std::string& hint) {
    return Expression{Kind::Fault, span, 0, {text_constant(message), text_constant(hint)}};
  };
  if (!callable) {
    std::vector<std::string> candidates = function_names();
    for (const SpecialForm& form : special_forms) candidates.emplace_back(form.name);
    for (const Field& field : type_.fields) candidates.push_back(field.name);
    return fault(fmt::format("there is no function or vector called `{}`", name.text),
                 name.text == "pow"               ? "write a power with `^`"
                 : name.text == "ln"              ? "did you mean `log`?"
                 : program_.find_class(name.text) ? fmt::format("to make an object, write create {}(...)", name.text)
                                                  : did_you_mean(name.text, candidates));
  }
  const SpecialForm* form = find_special_form(name.text);
  const std::size_t fewest = form ? form->fewest_arguments : find_function(name.text)->fewest_arguments;
  const std::size_t most = form ? form->most_arguments : find_function(name.text)->most_arguments;
  const bool half_given = form && form->kind == Kind::Draw && !operands.empty() && operands.size() < most;
  if (operands.size() < fewest || operands.size() > most || half_given) {
    const std::string bound = fewest == most || half_given ? "" : operands.size() < fewest ? "at least " : "at most ";
    return fault(fmt::format("`{}` takes {}{}, but here it has {}", name.text, bound,
                             counted(operands.size() < fewest ? fewest : most, "argument"), operands.size()),
                 "");
  }
  if (!form) return Expression::call(name.text, span, std::move(operands));
  if (form->kind == Kind::Constant) {
    if (operands[0].constant.kind() != Value::Kind::Class && operands[0].kind != Kind::Fault) {
      throw Error(operands[0].span, fmt::format("`{}` needs the name of a {}", name.text, name_of(type_.dialect)));
    }
    return std::move(operands[0]);
  }
  if (form->distribution != Distribution::Acumen && in_equation_or_condition_) {
    return fault(
        fmt::format("`{}` gives a new number at each use, so it cannot be in an equation or a condition", name.text),
        "draw the number in an initial value or a discrete assignment, and read that field here");
  }
  return {form->kind, span, static_cast<int>(form->distribution), std::move(operands)};
}

Expression Resolver::resolve_binder(const Node& node) {
  const std::size_t visible_locals = locals_.size();
  Expression result{node.kind == Syntax::Let ? Kind::Let : Kind::Sum, node.span};
  if (node.kind == Syntax::Let) {
    for (const Node& binding : node[0].children) result.operands.push_back(resolve(binding[2]));
    result.index = next_local_;
    for (const Node& binding : node[0].children) bind(binding[0].text);
    result.operands.push_back(resolve(node[1]));
  } else {
    Expression collection = resolve(node[2]);
    result.index = bind(node[1].text);
    result.operands.push_back(resolve(node[0]));
    result.operands.push_back(std::move(collection));
    if (node.size() > 3) result.operands.push_back(resolve(node[3]));
  }
  locals_.resize(visible_locals);
  return result;
}

Expression Resolver::resolve_creation(const Node& node) {
  const Node& name = node[0];
  if (node.size() == 2 && !program_.find_class(name.text) && !find_variable(name)) {
    std::vector<std::string> names;
    for (const Class& type : program_.classes) names.push_back(type.name);
    const std::string guess = did_you_mean(name.text, names);
    throw Error(name.span, fmt::format("there is no {} called `{}`", name_of(type_.dialect), name.text),
                guess.empty() ? "define it, or #include the file that does" : guess);
  }
  Expression creation{Kind::Create, node.span, 0, resolve_all(node.children.back().children)};
  creation.operands.insert(creation.operands.begin(),
                           node.size() == 3 ? resolve_member(resolve(name), node[1]) : resolve(name));
  return creation;
}

}  // namespace saltus
