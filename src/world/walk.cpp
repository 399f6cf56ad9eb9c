#include "world/walk.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "program/faults.hpp"

namespace saltus {
namespace {

using Kind = Statement::Kind;
using Visit = std::function<void(const Statement&)>;

void walk_block(Evaluator& evaluator, const Block& block, const Visit& visit);

const Block& matching_block(Evaluator& evaluator, const Statement& match) {
  const Value subject = evaluator.evaluate(match.operands[0]);
  std::vector<std::string> cases;
  for (std::size_t i = 0; i < match.blocks.size(); ++i) {
    const Expression& constant = match.operands[i + 1];
    if (assume(evaluator.equal(subject, evaluator.evaluate(constant), constant.span))) return match.blocks[i];
  }
  for (const Expression& constant : std::span(match.operands).subspan(1))
    cases.push_back(to_text(evaluator.evaluate(constant)));
  const std::string guess = subject.is_text() ? did_you_mean(to_text(subject), cases) : "";
  throw Error(match.operands[0].span,
              fmt::format("no case fits: `{}` is {}", excerpt(match.operands[0].span.text(), 30), describe(subject)),
              guess.empty() && !cases.empty() ? "the cases are " + listed(cases) : guess);
}

void walk_statement(Evaluator& evaluator, const Statement& statement, const Visit& visit) {
  if (statement.kind == Kind::If) {
    std::size_t branch = 0;
    while (branch < statement.operands.size() && !evaluator.decide(statement.operands[branch])) ++branch;
    if (branch < statement.blocks.size()) walk_block(evaluator, statement.blocks[branch], visit);
  } else if (statement.kind == Kind::Match) {
    walk_block(evaluator, matching_block(evaluator, statement), visit);
  } else if (statement.kind == Kind::Loop) {
    const Value collection = evaluator.collection(statement.operands[0]);
    for (const Value& item : collection.items()) {
      evaluator.scope.locals.emplace_back(statement.local, item);
      walk_block(evaluator, statement.blocks[0], visit);
      evaluator.scope.locals.pop_back();
    }
  } else {
    evaluator.count_operations(2, statement.span);
    visit(statement);
  }
}

void walk_block(Evaluator& evaluator, const Block& block, const Visit& visit) {
  for (const Statement& statement : block) {
    blaming(*evaluator.scope.self, statement.span, [&] { walk_statement(evaluator, statement, visit); });
  }
}

}  // namespace

void walk(Evaluator& evaluator, Object& object, const Visit& visit) {
  const Temporarily inside(evaluator.scope, Scope{&object});
  walk_block(evaluator, object.type->body, visit);
}

void Writes::add(const Statement& statement, const Place& place, Value value) {
  const std::optional<std::size_t> clash = places_.add(place, writes_.size());
  if (!clash) {
    writes_.emplace_back(Binding{&statement, place, {evaluator_.scope.self}}, std::move(value));
    return;
  }
  const auto& [first, first_value] = writes_[*clash];
  const bool may_agree = rules_.semantics != Semantics::Of2015 && first.place.path == place.path;
  if (may_agree && assume(evaluator_.equal(first_value, value, statement.span))) return;
  Error error = two_writes(place.name(), *first.statement, statement);
  if (may_agree)
    error.diagnostic.message += fmt::format(", with different values: {} and {}", to_text(first_value), to_text(value));
  throw std::move(error);
}

void Writes::store_all() {
  for (auto& write : writes_) {
    const Binding& binding = write.first;
    binding.blamed([&] { evaluator_.store(binding.place, std::move(write.second), *binding.statement); });
  }
}

}  // namespace saltus
