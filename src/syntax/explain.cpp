#include "syntax/explain.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "syntax/vocabulary.hpp"

namespace saltus::syntax {
namespace {

struct Habit {
  std::string_view token;
  std::string_view in_class_dialect;
  std::string_view in_model_dialect;
};

/// What people bring along from the other dialect and from other languages.
constexpr Habit habits[] = {
    {"!=", "write `~=` for \"not equal\"", "write `<>` for \"not equal\""},
    {"<>", "write `~=` for \"not equal\"", ""},
    {"~=", "", "write `<>` for \"not equal\""},
    {"!", "write not(...)", "write not(...)"},
    {"&", "", "write `&&` for \"and\""},
    {"and", "write `&&`", "write `&&`"},
    {"or", "write `||`", "write `||`"},
    {":=", "", "write `x = ...` for an initial value and `x+ = ...` for an assignment"},
    {";", "", "separate statements with commas"},
    {"{", "a block has no braces and closes with `end`", "group statements with parentheses"},
    {"}", "a block has no braces and closes with `end`", "group statements with parentheses"},
    {"end", "", "a model has no `end`; an `if` ends with `noelse` or an `else` branch"},
    {"then", "an `if` in a class has no `then`", ""},
    {"for", "", "write a loop as `foreach i in 1:n do ...`"},
    {"case", "", "write `match mode with [ \"A\" -> ... | \"B\" -> ... ]`"},
    {"'", "strings take double quotes", "strings take double quotes"},
};

std::string shown(const Token& token) {
  return token.kind == Token::Kind::End ? "the end of the file" : fmt::format("`{}`", excerpt(token.span.text(), 30));
}

std::string hint_for(const Token* found, std::string_view wanted, Dialect dialect) {
  const Token& previous = found[-1];
  for (const Habit& habit : habits) {
    const std::string_view hint = dialect == Dialect::Class ? habit.in_class_dialect : habit.in_model_dialect;
    if (found->is(habit.token) && !hint.empty()) return std::string(hint);
  }
  if (found->is("=") && previous.is("+")) return "in a class, write an assignment as `x := ...`";
  if (found->is("==") && wanted.find('=') != std::string_view::npos) return "`==` compares; use a single `=` here";
  if (found->is("=") && wanted == "`:=`") return "an initial value is written `x := ...`";
  if (found->is("=")) return "to compare two values, write `==`";
  if (found->is("*") && previous.is("*")) return "write a power with `^`";
  if (found->is("+") && wanted == "an expression") return "leave out the `+`: there is no prefix plus";
  if (found->is(",") && dialect == Dialect::Class) return "a class has `;` between statements and [a, b] for vectors";
  if (found->kind != Token::Kind::Word) return "";
  if (is_identifier(*found, dialect)) {
    return wanted.starts_with('`') ? did_you_mean(found->text, {std::string(wanted.substr(1, wanted.find('`', 1) - 1))})
                                   : "";
  }
  if (found->is("else") || found->is("elseif") || found->is("noelse")) {
    if (!wanted.ends_with("expression"))
      return "no `if` is open here; several statements after `else` need parentheses";
  }
  if (found->is("initially") || found->is("private"))
    return "the initial values come once, before the other statements";
  const bool used_as_name = wanted.ends_with("name") || found[1].is("=") || found[1].is(":=");
  return used_as_name ? fmt::format("`{}` is a reserved word; choose another name", found->text) : "";
}

}  // namespace

Error explain_unexpected(const Token* found, std::string_view wanted, Dialect dialect) {
  const std::string hint = hint_for(found, wanted, dialect);
  // What is missing at the end of a line is shown there, and not at whatever happens to come next.
  const bool missing = hint.empty() && found[-1].span.line() < found->span.line();
  return {missing ? found[-1].span.after() : found->span,
          fmt::format("expected {} after {}, but found {}", wanted, shown(found[-1]), shown(*found)), hint};
}

Error explain_missing_separator(const Token* found, std::string_view separator) {
  const Token& previous = found[-1];
  const bool touching = previous.span.end == found->span.begin;
  const bool new_line = previous.span.line() < found->span.line();
  const std::string name = separator == "," ? "comma" : "semicolon";
  if (new_line) {
    return {previous.span.after(), fmt::format("a {} is missing at the end of this line", name),
            fmt::format("put `{}` after {}", separator, shown(previous))};
  }
  return {found->span, fmt::format("a {} or an operator is missing before {}", name, shown(*found)),
          touching ? "a product needs `*`, as in 2*x"
                   : fmt::format("put `{}` after {} to end it", separator, shown(previous))};
}

Error explain_unclosed(const Token& opener, std::string_view closer, const Token* found, Dialect dialect) {
  const Diagnostics notes{note_at(found->span, fmt::format("{} comes first", shown(*found)))};
  if (closer == "noelse") {
    return {opener.span, "this `if` has no `else` or `noelse`",
            "write `noelse` after its last statement if nothing is to happen otherwise", notes};
  }
  const std::string hint = hint_for(found, fmt::format("`{}`", closer), dialect);
  return {opener.span, fmt::format("this {} has no closing `{}`", shown(opener), closer),
          hint.empty() || closes_list(*found, dialect) ? fmt::format("add the `{}`", closer) : hint, notes};
}

}  // namespace saltus::syntax
