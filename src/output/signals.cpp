#include "output/signals.hpp"

#include <fmt/core.h>
#include <fnmatch.h>

namespace saltus {
namespace {

bool fits_pattern(const std::string& pattern, const std::string& name) {
  return ::fnmatch(pattern.c_str(), name.c_str(), 0) == 0 || ::fnmatch(("*." + pattern).c_str(), name.c_str(), 0) == 0;
}

bool is_long_and_unplotted(const Object& object, int field) {
  constexpr std::size_t longest = 100;
  if (object.fields[field].scalars() <= longest || object.type->find("_plot") == no_field) return false;
  return object.fields[object.type->find("_plot")].all_leaves(
      [&](const Value& name) { return !name.is_text() || name.text() != object.type->fields[field].name; });
}

}  // namespace

VariableFilter VariableFilter::for_plots() const {
  VariableFilter filter = *this;
  filter.follows_plots_ = true;
  return filter;
}

std::vector<std::string> VariableFilter::unused_patterns() const {
  std::vector<std::string> unused;
  for (const Pattern& pattern : patterns_) {
    if (!*pattern.used) unused.push_back(pattern.written);
  }
  return unused;
}

VariableFilter::VariableFilter(const std::vector<std::string>& patterns, Names& names) {
  for (const std::string& pattern : patterns) {
    if (pattern.find_first_of("*?") != std::string::npos) {
      patterns_.push_back({std::nullopt, pattern, pattern});
    } else if (pattern == "time") {  // always there, but asking for it alone still leaves out the rest
      patterns_.push_back({Selector{.field = pattern}, "", pattern, std::make_shared<bool>(true)});
    } else {
      const std::size_t element = std::min(pattern.find('('), pattern.size());
      patterns_.push_back({names.find(pattern.substr(0, element)), pattern.substr(element), pattern});
    }
  }
}

std::optional<std::size_t> VariableFilter::rank(const Object& object, int field, std::string_view element) const {
  if (patterns_.empty())
    return follows_plots_ && is_long_and_unplotted(object, field) ? std::nullopt : std::optional<std::size_t>(0);
  for (std::size_t i = 0; i < patterns_.size(); ++i) {
    const Pattern& pattern = patterns_[i];
    const bool fits = pattern.selector ? pattern.selector->matches(object, field) && element.starts_with(pattern.text)
                                       : fits_pattern(pattern.text, object.name_of(field)) ||
                                             fits_pattern(pattern.text, object.name_of(field).append(element));
    if (!fits) continue;
    *pattern.used = true;
    return i;
  }
  return std::nullopt;
}

bool is_variable(const World& world, const Object& object, int field) {
  return &object != world.simulator() && !object.type->fields[field].is_display();
}

Signals::Position Signals::begin(const World& world, const Object& object, Position before) {
  const bool shown = &object != world.simulator();
  FollowedObject followed{shown && on_end ? object.id_text() : ""};
  for (int field = 0; field < static_cast<int>(object.fields.size()); ++field) {
    if (is_variable(world, object, field)) followed.fields.push_back({field});
  }
  if (shown && on_birth) on_birth(object);
  return objects_.emplace_hint(before, object.serial, std::move(followed));
}

Signals::Position Signals::end(Position followed) {
  if (on_end) on_end(followed->second.id);
  return objects_.erase(followed);
}

void Signals::renumber(const Object& object, FollowedField& field) {
  const Value& value = object.fields[field.index];
  field.weight = value.weight();
  field.scalars = value.scalars();
  field.channels.clear();
  add_channels(object, field, value, "");

  const std::set<const Channel*> present(field.channels.begin(), field.channels.end());
  for (auto& [element, channel] : field.by_element) {
    if (on_vanished && !present.contains(&channel)) on_vanished(channel);
  }
  if (field.by_element.empty()) field.channels.clear();
}

void Signals::add_channels(const Object& object, FollowedField& field, const Value& value, const std::string& element) {
  for (std::size_t i = 0; value.is_vector() && i < value.size(); ++i)
    add_channels(object, field, value[i], fmt::format("{}({})", element, i));
  if (value.is_vector()) return;
  const std::optional<std::size_t> rank =
      value.is_scalar() || value.is_text() ? filter_.rank(object, field.index, element) : std::nullopt;
  if (!rank) return field.channels.push_back(nullptr);
  const auto [entry, added] = field.by_element.try_emplace(element, Channel{count_});
  field.channels.push_back(&entry->second);
  if (added) on_new_signal({count_++, *rank, object, field.index, object.name_of(field.index) + element});
}

}  // namespace saltus
