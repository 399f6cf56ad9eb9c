#pragma once

#include <span>

#include "value/value.hpp"

namespace saltus {

/// `v(i)`, `v(i, j)`, and the same with vectors of indices. An index that can change is looked up when the
/// recording runs, provided that the items are alike.
Value index_into(const Value& vector, std::span<const Value> indices);

/// The position that an index names in a vector, kept as a guard.
std::size_t pinned_position(const Value& vector, const Value& index);

}  // namespace saltus
