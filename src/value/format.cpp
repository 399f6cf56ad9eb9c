#include "value/format.hpp"

#include <fmt/printf.h>

#include "base/diagnostic.hpp"
#include "base/text.hpp"

namespace saltus {
namespace {

/// `placeholder` runs from the percent sign to the letter.
std::string fill(const std::string& placeholder, const Value& value) {
  constexpr std::size_t most_digits = 3;  // of a width or a precision
  const char letter = placeholder.back();
  std::size_t digits = 0;
  for (const char c : placeholder) {
    digits = c >= '0' && c <= '9' ? digits + 1 : 0;
    if (digits > most_digits) throw Error(fmt::format("`{}` asks for too many characters", placeholder));
  }
  try {
    if (letter == 's') return fmt::sprintf(placeholder, value.is_text() ? value.text() : to_text(value));
    if (!value.is_number()) throw Error(fmt::format("`{}` needs a number, not {}", placeholder, describe(value)));
    if (letter == 'd') return fmt::sprintf(placeholder, to_integer(value.number()));
    return fmt::sprintf(placeholder, value.number());
  } catch (const fmt::format_error&) {
    throw Error(fmt::format("`format` does not understand `{}`", placeholder), "write it like %f, %8.2f or %s");
  }
}

}  // namespace

std::string format_text(std::span<const Value> arguments) {
  if (!arguments[0].is_text()) throw Error("`format` starts with a string, not with " + describe(arguments[0]));
  const std::string pattern = arguments[0].text();
  std::string text;
  std::size_t next_argument = 1;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] != '%') {
      text += pattern[i];
      continue;
    }
    const std::size_t letter = pattern.find_first_not_of("0123456789.+- #", i + 1);
    if (letter == std::string::npos || std::string_view("%dfeEgGs").find(pattern[letter]) == std::string::npos) {
      throw Error(fmt::format("`format` does not understand `{}`", excerpt(pattern.substr(i), 8)),
                  "use %f, %e, %g or %d for a number, %s for a string and %% for a percent sign");
    }
    if (pattern[letter] != '%' && next_argument == arguments.size()) {
      throw Error("this `format` has more places to fill than values to fill them with");
    }
    text += pattern[letter] == '%' ? "%" : fill(pattern.substr(i, letter + 1 - i), arguments[next_argument++]);
    i = letter;
  }
  return text;
}

}  // namespace saltus
