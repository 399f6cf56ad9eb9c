#include "output/dot.hpp"

#include <fmt/core.h>

#include "program/modes.hpp"

namespace saltus {
namespace {

std::string dot_string(std::string_view text) {
  std::string result = "\"";
  for (const char c : text) result.append(c == '"' || c == '\\' ? "\\" : "") += c;
  return result + '"';
}

}  // namespace

std::string modes_as_dot(const Program& program) {
  std::string dot = "digraph modes {\n  rankdir=LR;\n  node [shape=box, style=rounded];\n";
  int number = 0;
  for (const ModeDiagram& diagram : mode_diagrams(program)) {
    const std::string title =
        diagram.type->name + (diagram.variable ? '.' + diagram.type->fields[*diagram.variable].name : "");
    const auto node = [&](const std::string& state) { return dot_string(fmt::format("{}:{}", title, state)); };
    dot += fmt::format("  subgraph cluster_{} {{\n    label={};\n", number++, dot_string(title));
    for (const std::string& state : diagram.states)
      dot += fmt::format("    {} [label={}];\n", node(state), dot_string(state));
    for (const ModeDiagram::Edge& edge : diagram.edges) {
      dot += fmt::format("    {} -> {} [label={}];\n", node(edge.from), node(edge.to), dot_string(edge.guard));
    }
    dot += "  }\n";
  }
  return dot + "}\n";
}

}  // namespace saltus
