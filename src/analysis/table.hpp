#pragma once

#include <string>
#include <vector>

namespace saltus {

/// Rows of cells.
using Table = std::vector<std::vector<std::string>>;

/// For a terminal: in columns, and with no control characters.
std::string aligned(const Table& table, std::string_view indent = "");

}  // namespace saltus
