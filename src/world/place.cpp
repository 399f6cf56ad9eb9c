#include "world/place.hpp"

#include <fmt/core.h>

namespace saltus {
namespace {

/// A vector caches its size, so it is rebuilt if that changes.
void store_at(Value& whole, std::span<const std::uint32_t> path, Value value, bool same_size) {
  if (path.empty()) {
    whole = std::move(value);
    return;
  }
  store_at(whole.item_to_change(path[0]), path.subspan(1), std::move(value), same_size);
  if (!same_size) whole = Value::vector(whole.items());
}

}  // namespace

std::string Place::name() const {
  std::string text = declaration().name;
  for (const std::uint32_t position : path) text += fmt::format("({})", position);
  return text;
}

const Value& Place::value() const {
  const Value* value = &object->fields[field];
  for (const std::uint32_t position : path) {
    if (!value->is_vector() || position >= value->size()) {
      throw Error(fmt::format("there is no `{}`, because `{}` is {}", name(), declaration().name,
                              describe(object->fields[field])),
                  "a variable and its derivatives must have the same size");
    }
    value = &(*value)[position];
  }
  return *value;
}

void Place::store(Value value) const {
  const Value& old = this->value();
  const bool same_size = old.weight() == value.weight() && old.scalars() == value.scalars();
  store_at(object->fields[field], {path.data(), path.size()}, std::move(value), same_size);
}

const PlaceIndex::Use* PlaceIndex::present_use(const Place& place) const {
  const Use* found = nullptr;
  for_each_use(place, [&](const Use& use) { found = found || use.when.value == 0 ? found : &use; });
  return found;
}

std::optional<std::size_t> PlaceIndex::find_overlap(const Place& place) const {
  const Use* const use = present_use(place);
  return use ? std::optional(use->number) : std::nullopt;
}

Term PlaceIndex::covers(const Place& place) const {
  Term any = 0;
  for_each_entry(place, [&](const Entry& entry) {
    if (!entry.uses.empty()) any = either(any, entry.uses.back().so_far);
  });
  return any;
}

std::optional<std::size_t> PlaceIndex::add(const Place& place, std::size_t number, const Term& when) {
  if (assume(both(covers(place), when))) {
    const Use& other = *present_use(place);
    assume(other.when);
    return other.number;
  }
  Entry* entry = &roots_[{place.object, place.field}];
  for (const std::uint32_t position : place.path) {
    if (position >= entry->elements.size()) entry->elements.resize(position + 1);
    entry = &entry->elements[position];
  }
  entry->uses.push_back({number, when, entry->uses.empty() ? when : either(entry->uses.back().so_far, when)});
  return std::nullopt;
}

}  // namespace saltus
