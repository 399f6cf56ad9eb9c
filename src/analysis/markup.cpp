#include "analysis/markup.hpp"

#include "base/text.hpp"

namespace saltus {

std::string escaped(std::string_view text) {
  std::string result;
  const std::string decoded = decode_text(text);
  for (std::string_view rest = decoded; !rest.empty();) {
    const char32_t c = take_character(rest);
    const bool allowed = (c >= ' ' || c == '\n' || c == '\t') && c != 0xFFFE && c != 0xFFFF;  // by XML
    if (c == '<' || c == '>' || c == '&' || c == '"') {
      result += c == '<' ? "&lt;" : c == '>' ? "&gt;" : c == '&' ? "&amp;" : "&quot;";
    } else {
      append_character(result, allowed ? c : 0xFFFD);
    }
  }
  return result;
}

}  // namespace saltus
