#include "output/json_text.hpp"

#include <nlohmann/json.hpp>

#include "base/text.hpp"

namespace saltus::json {

void append_escaping_tags(std::string& out, std::string_view json) {
  for (const char c : json) c == '<' ? out += "\\u003c" : out += c;
}

void append_string(std::string& out, std::string_view text) {
  const auto plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\' && c != '<'; };
  if (std::all_of(text.begin(), text.end(), plain)) {
    out.append(1, '"').append(text).append(1, '"');
    return;
  }
  append_escaping_tags(out, nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

void append_real(std::string& out, double number) {
  std::isfinite(number) ? append_number(out, number) : append_string(out, number_text(number));
}

void append_reals(std::string& out, std::span<const double> numbers) {
  out += '[';
  for (const double number : numbers) append_real(item(out), number);
  out += ']';
}

void append_value(std::string& out, const Value& value) {
  if (value.is_text()) return append_string(out, value.text());
  if (value.is_compound()) {
    out += '[';
    for (const Value& part : value.items()) append_value(item(out), part);
    out += ']';
  } else if (value.kind() == Value::Kind::Class) {
    append_string(out += "{\"class\":", value.text());
    out += '}';
  } else if (value.kind() == Value::Kind::Reference) {
    out += value.identity() ? "{\"object\":\"" + value.identity()->id_text() + "\"}" : "{\"object\":null}";
  } else if (std::isfinite(value.number())) {
    out += to_text(value);
  } else {
    append_real(out, value.number());
  }
}

std::string& key(std::string& out, std::string_view name) {
  if (out.empty() || out.back() != '{') out += ',';
  append_string(out, name);
  return out += ':';
}

std::string& item(std::string& out) { return out.empty() || out.back() != '[' ? out += ',' : out; }

}  // namespace saltus::json
