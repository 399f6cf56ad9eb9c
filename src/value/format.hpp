#pragma once

#include <span>
#include <string>

#include "value/value.hpp"

namespace saltus {

/// The text of `format(pattern, ...)`, given all its arguments. Throws an Error if they do not fit the pattern.
std::string format_text(std::span<const Value> arguments);

}  // namespace saltus
