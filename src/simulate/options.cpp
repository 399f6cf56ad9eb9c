#include "simulate/options.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace saltus {

const char* name_of(Method method) { return method_names[static_cast<int>(method)]; }

Method method_named(std::string_view name) {
  for (std::size_t i = 0; i < std::size(method_names); ++i) {
    if (equal_ignoring_case(name, method_names[i])) return static_cast<Method>(i);
  }
  const std::vector<std::string> names(std::begin(method_names), std::end(method_names));
  const std::string guess = did_you_mean(name, names);
  throw Error(fmt::format("there is no method called `{}`", excerpt(name)),
              guess.empty() ? "the methods are " + listed(names) : guess);
}

}  // namespace saltus
