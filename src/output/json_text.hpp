#pragma once

#include <span>
#include <string>

#include "value/value.hpp"

// JSON appended straight to a buffer, since building a tree costs several times as much as the digits do.
namespace saltus::json {

/// Appends finished JSON with each `<` escaped, so that it is safe inside a page's script element.
void append_escaping_tags(std::string& out, std::string_view json);
/// Escapes `<` too.
void append_string(std::string& out, std::string_view text);
/// NaN and the infinities become the strings "nan", "inf" and "-inf".
void append_real(std::string& out, double number);
void append_reals(std::string& out, std::span<const double> numbers);
/// A real number always has a point or an exponent; an object is {"object": id}, and a class {"class": name}.
void append_value(std::string& out, const Value& value);

/// Appends `"key":`, after a comma unless it is the first of its object.
std::string& key(std::string& out, std::string_view name);
/// Appends a comma unless an array has just begun.
std::string& item(std::string& out);

}  // namespace saltus::json
