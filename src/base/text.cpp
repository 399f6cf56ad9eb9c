#include "base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/locale/utf.hpp>
#include <charconv>
#include <cmath>
#include <iterator>

namespace saltus {
namespace {

namespace utf = boost::locale::utf;

constexpr char32_t replacement = 0xFFFD;

bool is_valid(utf::code_point character) { return character != utf::illegal && character != utf::incomplete; }

char32_t from_windows_1252(unsigned char byte) {
  constexpr std::u32string_view differing = U"€\u0081‚ƒ„…†‡ˆ‰Š‹Œ\u008DŽ\u008F\u0090‘’“”•–—˜™š›œ\u009DžŸ";
  return byte >= 0x80 && byte < 0xA0 ? differing[byte - 0x80] : byte;
}

template <class Unit, class Fallback>
std::u32string decode_units(std::basic_string_view<Unit> units, Fallback fallback) {
  std::u32string characters;
  for (auto next = units.begin(); next != units.end();) {
    const auto first = next;
    const utf::code_point character = utf::utf_traits<Unit>::decode(next, units.end());
    characters += is_valid(character) ? character : fallback(*first);
    if (!is_valid(character)) next = first + 1;
  }
  return characters;
}

template <class Unit>
std::u32string decode_wide(std::string_view bytes, bool little_endian) {
  std::basic_string<Unit> units(bytes.size() / sizeof(Unit), 0);
  for (std::size_t i = 0; i < units.size() * sizeof(Unit); ++i) {
    const std::size_t byte = little_endian ? i % sizeof(Unit) : sizeof(Unit) - 1 - i % sizeof(Unit);
    units[i / sizeof(Unit)] |= static_cast<Unit>(static_cast<Unit>(static_cast<unsigned char>(bytes[i])) << 8 * byte);
  }
  return decode_units<Unit>(units, [](Unit) { return replacement; });
}

std::u32string decode_characters(std::string_view bytes) {
  using namespace std::string_view_literals;
  if (bytes.starts_with("\xFF\xFE\0\0"sv)) return decode_wide<char32_t>(bytes, true);
  if (bytes.starts_with("\0\0\xFE\xFF"sv)) return decode_wide<char32_t>(bytes, false);
  // A program starts with an ASCII character, so a zero beside it shows UTF-16 that has no byte-order mark.
  const bool wide = bytes.size() >= 2 && (bytes[0] == 0) != (bytes[1] == 0);
  if (bytes.starts_with("\xFF\xFE") || (wide && bytes[1] == 0)) return decode_wide<char16_t>(bytes, true);
  if (bytes.starts_with("\xFE\xFF") || wide) return decode_wide<char16_t>(bytes, false);
  return decode_units<char>(bytes, from_windows_1252);
}

bool is_invisible(char32_t c) {
  return c == 0xFEFF || c == 0xAD || (c >= 0x200B && c <= 0x200F) || (c >= 0x202A && c <= 0x202E) ||
         (c >= 0x2060 && c <= 0x2069);
}

char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

/// Counts insertions, deletions, replacements and swaps of neighbours, ignoring letter case.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::vector<std::size_t>> cost(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        cost[i][j] = i + j;
        continue;
      }
      const std::size_t replace = lower(a[i - 1]) == lower(b[j - 1]) ? 0 : 1;
      cost[i][j] = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1, cost[i - 1][j - 1] + replace});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost[a.size()][b.size()];
}

}  // namespace

std::string decode_text(std::string_view bytes) {
  std::string text;
  bool after_return = false;
  for (const char32_t c : decode_characters(bytes)) {
    if (is_invisible(c) || (after_return && c == '\n')) {
      after_return = false;
      continue;
    }
    after_return = c == '\r';
    append_character(text, c == '\r' || c == 0x85 || c == 0x2028 || c == 0x2029 ? U'\n' : c);
  }
  return text;
}

char32_t take_character(std::string_view& text) {
  const char* next = text.data();
  const utf::code_point character = utf::utf_traits<char>::decode(next, text.data() + text.size());
  text.remove_prefix(is_valid(character) ? next - text.data() : 1);
  return is_valid(character) ? character : replacement;
}

void append_character(std::string& text, char32_t character) {
  utf::utf_traits<char>::encode(character, std::back_inserter(text));
}

std::size_t character_count(std::string_view text) {
  return std::count_if(text.begin(), text.end(), [](char c) { return !utf::utf_traits<char>::is_trail(c); });
}

void append_number(std::string& text, double number) {
  if (std::isnan(number)) {
    text += "nan";  // to_chars would show its sign, which depends on the processor
    return;
  }
  char digits[32];
  text.append(digits, std::to_chars(std::begin(digits), std::end(digits), number).ptr - digits);
}

std::string number_text(double number) {
  std::string text;
  append_number(text, number);
  return text;
}

std::optional<double> parse_number(std::string_view text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

bool equal_ignoring_case(std::string_view a, std::string_view b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(), [](char x, char y) { return lower(x) == lower(y); });
}

std::string excerpt(std::string_view text, std::size_t length) {
  std::string line;
  for (std::size_t count = 0; !text.empty();) {
    const char32_t c = take_character(text);
    const bool blank = c <= ' ' || c == 0xA0;
    if (blank && (line.empty() || line.back() == ' ')) continue;
    if (++count > length) return line + "...";
    append_character(line, blank ? U' ' : c);
  }
  return line;
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string listed(const std::vector<std::string>& names) {
  constexpr std::size_t most = 8;
  std::string text;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (i == most) return text + fmt::format(" and {} more", names.size() - most);
    text += fmt::format("{}`{}`", i == 0 ? "" : i + 1 == names.size() ? " and " : ", ", names[i]);
  }
  return text;
}

std::string did_you_mean(std::string_view word, const std::vector<std::string>& candidates) {
  constexpr std::size_t longest_word = 80;
  if (word.size() > longest_word) return "";
  const std::string* best = nullptr;
  std::size_t best_distance = (word.size() + 1) / 3 + 1;
  for (const std::string& candidate : candidates) {
    if (candidate == word || candidate.size() > word.size() + best_distance) continue;
    if (const std::size_t distance = edit_distance(word, candidate); distance < best_distance) {
      best = &candidate;
      best_distance = distance;
    }
  }
  return best ? fmt::format("did you mean `{}`?", *best) : "";
}

}  // namespace saltus
