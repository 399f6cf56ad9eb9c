#include "analysis/variables.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace saltus {

void append_numbers(const Place& place, std::vector<Place>& numbers) {
  const Value& value = place.value();
  if (value.is_number()) numbers.push_back(place);
  for (std::uint32_t i = 0; value.is_vector() && i < value.size(); ++i) {
    Place element = place;
    element.path.push_back(i);
    append_numbers(element, numbers);
  }
}

std::vector<Place> find_numbers(const World& world, Names& names, std::string_view name) {
  const std::string_view variable = name.substr(0, name.find('('));
  const Selector selector = names.find(variable);
  std::vector<Place> numbers;
  for (const auto& [serial, object] : world.objects()) {
    const int field = object->type->find(selector.field);
    if (field != no_field && selector.matches(*object, field)) append_numbers({object.get(), field}, numbers);
  }
  const std::string wanted = selector.field + std::string(name.substr(variable.size()));
  std::erase_if(numbers, [&](const Place& place) { return !(place.name() + '(').starts_with(wanted + '('); });
  if (numbers.empty()) throw Error(fmt::format("there is no number called `{}` at this time", excerpt(name)));
  return numbers;
}

std::vector<std::string> names_of(const std::vector<Place>& places) {
  std::vector<std::string> names;
  names.reserve(places.size());
  for (const Place& place : places) names.push_back(place.full_name());
  return names;
}

}  // namespace saltus
