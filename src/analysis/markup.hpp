#pragma once

#include <string>

namespace saltus {

/// Any bytes as text that is safe in an element or a quoted attribute of XML or HTML.
std::string escaped(std::string_view text);

}  // namespace saltus
