#include "output/variable_filter.hpp"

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

}  // namespace saltus
