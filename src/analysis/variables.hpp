#pragma once

#include "simulate/names.hpp"
#include "world/place.hpp"

namespace saltus {

/// Appends the place itself if it holds a number, and otherwise each number inside it.
void append_numbers(const Place& place, std::vector<Place>& numbers);

/// The numbers that a user's name stands for now. It may end in an element, as in `q(2)`. Throws an Error if none.
std::vector<Place> find_numbers(const World& world, Names& names, std::string_view name);

std::vector<std::string> names_of(const std::vector<Place>& places);

}  // namespace saltus
