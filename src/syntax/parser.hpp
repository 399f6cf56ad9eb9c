#pragma once

#include "base/diagnostic.hpp"
#include "syntax/tree.hpp"

namespace saltus::syntax {

/// Reads a file in whichever dialect it is written. After an error it goes on, and leaves out the faulty part.
File parse_file(const Source& source, Diagnostics& diagnostics);

/// Reads a source that is one expression.
std::optional<Node> parse_expression(const Source& source, Dialect dialect, Diagnostics& diagnostics);

}  // namespace saltus::syntax
