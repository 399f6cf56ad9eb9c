#pragma once

#include <exception>
#include <string>
#include <vector>

#include "base/source.hpp"

namespace saltus {

enum class Severity { Error, Warning, Note };

/// A message for the user, in the words of the language.
struct Diagnostic {
  Severity severity = Severity::Error;
  Span span{};
  std::string message{};
  /// What to do about it.
  std::string hint{};
  /// Other places that take part.
  std::vector<Diagnostic> notes{};
};

using Diagnostics = std::vector<Diagnostic>;

inline Diagnostic note_at(Span span, std::string message) { return {Severity::Note, span, std::move(message)}; }

const char* name_of(Severity severity);
bool has_errors(const Diagnostics& diagnostics);

/// "path:line:column: error: message", the line with the place marked, the hint and the notes.
std::string render(const Diagnostic& diagnostic);

/// A fault in the user's input. Code that knows no place leaves it empty for a caller to fill in.
class Error : public std::exception {
 public:
  explicit Error(std::string message, std::string hint = "") : Error(Span{}, std::move(message), std::move(hint)) {}
  Error(Span span, std::string message, std::string hint = "", Diagnostics notes = {})
      : diagnostic{Severity::Error, span, std::move(message), std::move(hint), std::move(notes)} {}

  const char* what() const noexcept override { return diagnostic.message.c_str(); }
  void locate(Span span) {
    if (!diagnostic.span.source) diagnostic.span = span;
  }

  Diagnostic diagnostic;
};

}  // namespace saltus
