#include "analysis/table.hpp"

#include "base/text.hpp"

namespace saltus {

std::string aligned(const Table& table, std::string_view indent) {
  std::vector<std::size_t> widths;
  for (const auto& row : table) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], character_count(row[i]));
  }
  std::string text;
  for (const auto& row : table) {
    std::string line(indent);
    for (std::size_t i = 0; i < row.size(); ++i) {
      for (const char c : row[i]) line += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
      line.append(widths[i] + 2 - character_count(row[i]), ' ');
    }
    text.append(line, 0, line.find_last_not_of(' ') + 1) += '\n';
  }
  return text;
}

}  // namespace saltus
