#pragma once

#include <functional>

#include "program/program.hpp"
#include "syntax/tree.hpp"

namespace saltus {

/// Turns the model dialect's `(Sphere center=... , Box ...)` into the vectors that `_3D` holds. A shape is
/// (kind, center, size, color, rotation, [content,] coordinates, transparency [, height]).
Expression resolve_scene(const syntax::Node& scene, Symbols& symbols,
                         const std::function<Expression(const syntax::Node&)>& resolve);

}  // namespace saltus
