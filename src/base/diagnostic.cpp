#include "base/diagnostic.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace saltus {
namespace {

/// The line and a row of marks under the span. A long line is cut to a window around the span's start.
std::string marked_line(const Span& span) {
  constexpr int window = 140;
  const Position start = span.start();
  const int first = start.column > window - 20 ? start.column - window / 2 : 1;
  const int last_marked = start.column + std::max(1, static_cast<int>(character_count(span.text()))) - 1;

  std::string shown = first > 1 ? "..." : "";
  std::string marks(shown.size(), ' ');
  std::string_view rest = span.source->line(start.line);
  for (int column = 1; !rest.empty(); ++column) {
    const char32_t c = take_character(rest);
    if (column < first) continue;
    if (column == first + window) {
      shown += "...";
      break;
    }
    // Control characters would be commands to the terminal.
    append_character(shown, c != '\t' && (c < ' ' || (c >= 0x7F && c < 0xA0)) ? U' ' : c);
    if (column < start.column) marks += c == '\t' ? '\t' : ' ';
    if (column >= start.column && column <= last_marked) marks += column == start.column ? '^' : '~';
  }
  if (marks.find('^') == std::string::npos) marks += '^';
  return fmt::format("{:5} | {}\n      | {}\n", start.line, shown, marks);
}

}  // namespace

const char* name_of(Severity severity) {
  return severity == Severity::Error ? "error" : severity == Severity::Warning ? "warning" : "note";
}

bool has_errors(const Diagnostics& diagnostics) {
  return std::any_of(diagnostics.begin(), diagnostics.end(),
                     [](const Diagnostic& diagnostic) { return diagnostic.severity == Severity::Error; });
}

std::string render(const Diagnostic& diagnostic) {
  const Span& span = diagnostic.span;
  const std::string place =
      span.source ? fmt::format("{}:{}:{}", span.source->path(), span.start().line, span.start().column) : "saltus";
  std::string text = fmt::format("{}: {}: {}\n", place, name_of(diagnostic.severity), diagnostic.message);
  if (span.source) text += marked_line(span);
  if (!diagnostic.hint.empty()) text += fmt::format("      = {}\n", diagnostic.hint);
  for (const Diagnostic& note : diagnostic.notes) text += render(note);
  return text;
}

}  // namespace saltus
