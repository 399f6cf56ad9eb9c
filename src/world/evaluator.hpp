#pragma once

#include <utility>

#include "world/pass.hpp"

namespace saltus {

/// Where an expression was written: whose code it is, and the values of the loop variables around it.
struct Scope {
  Object* self = nullptr;
  std::vector<std::pair<int, Value>> locals{};
};

/// Evaluates expressions for a pass.
class Evaluator {
 public:
  explicit Evaluator(Pass& pass) : pass_(pass) {}

  Value evaluate(const Expression& expression);
  Value evaluate(const Expression& expression, const Scope& in);
  /// Decides a condition, which the recording keeps as a guard.
  bool decide(const Expression& condition);
  Term equal(const Value& a, const Value& b, Span span);
  Value collection(const Expression& expression);
  /// The object that an expression gives, which must be `self` or a child of it.
  Object& own_object(const Expression& expression, std::string_view action);
  /// Nothing if it is a setting that the user has fixed.
  std::optional<Place> place_of(const Expression& target);
  /// Stores a value, if the rules allow one of its size there.
  void store(const Place& place, Value value, const Statement& statement);
  /// `name` is the field that will hold it, if any.
  Value create(const Expression& creation, std::string_view name);
  void construct(Object& object, const Value::Items& arguments);
  void count_operations(std::size_t count, Span span);

  /// Called before a place is read, so that its definition can be evaluated first.
  std::function<void(const Place&)> before_read;
  Scope scope;
  /// Whether this is the right side of a discrete assignment, where `rand()` differs between iterations.
  bool assigning = false;
  /// 1 to give inequalities the benefit of the solver's tolerance, -1 under `not`, else 0.
  int leniency = 0;

 private:
  Value evaluate_kind(const Expression& expression);
  Value::Items evaluate_all(std::span<const Expression> expressions);
  Value call(const Function& function, std::span<const Value> arguments, const void* site);
  Value read(const Place& place, Span span);
  Object& object_behind(const Expression& member);
  Value read_member(const Expression& member);
  Value read_element(const Expression& element);
  Value evaluate_chain(const Expression& chain);
  Value evaluate_logic(const Expression& logic);
  Value evaluate_let(const Expression& let);
  Value evaluate_sum(const Expression& sum);
  Value evaluate_formula(const Expression& formula);
  Value evaluate_operation(const Expression& operation);
  Value draw(const Expression& expression);
  Value print(const Expression& expression);
  Term truth_of(const Value& value, Span span) const;
  std::optional<Value> speculate(const Expression& expression);
  void note_effect();

  Pass& pass_;
  std::size_t depth_ = 0;
  std::size_t creation_depth_ = 0;
  bool speculating_ = false;
  const Value::Items* formula_steps_ = nullptr;
};

/// Gives a variable another value until the end of the block.
template <class T>
class [[nodiscard]] Temporarily {
 public:
  Temporarily(T& variable, T value) : variable_(variable), saved_(std::exchange(variable, std::move(value))) {}
  Temporarily(const Temporarily&) = delete;
  Temporarily& operator=(const Temporarily&) = delete;
  ~Temporarily() { variable_ = std::move(saved_); }

 private:
  T& variable_;
  T saved_;
};

}  // namespace saltus
