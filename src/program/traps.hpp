#pragma once

#include "base/diagnostic.hpp"
#include "syntax/tree.hpp"

namespace saltus {

/// Warns where the text looks as if it meant something other than it does.
void warn_about_traps(const syntax::Node& node, Diagnostics& diagnostics);

}  // namespace saltus
