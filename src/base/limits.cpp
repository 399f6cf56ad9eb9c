#include "base/limits.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace saltus {
namespace {

struct Adjustable {
  std::string_view name;
  std::size_t Limits::*member;
  std::string_view unit;
};

constexpr Adjustable adjustable[] = {
    {"file-size", &Limits::file_size, "bytes"},
    {"vector-length", &Limits::vector_length, "items"},
    {"objects", &Limits::objects, "live objects"},
    {"scalars", &Limits::scalars, "numbers in all fields"},
    {"operations", &Limits::operations, "operations in one pass"},
    {"iterations", &Limits::iterations, "discrete iterations at one instant"},
    {"events", &Limits::events, "events in one time step"},
    {"solver-steps", &Limits::solver_steps, "solver steps in one time step"},
};

}  // namespace

void Limits::set(std::string_view assignment) {
  constexpr double largest = 1e9;  // registers and source offsets are 32 bits wide
  const std::string_view name = assignment.substr(0, assignment.find('='));
  std::vector<std::string> names;
  for (const Adjustable& limit : adjustable) {
    names.emplace_back(limit.name);
    if (limit.name != name) continue;
    const auto value = parse_number(assignment.substr(std::min(name.size() + 1, assignment.size())));
    if (!value || !(*value >= 1 && *value <= largest)) {
      throw Error(fmt::format("the limit `{}` needs a number from 1 to 1e9", name),
                  fmt::format("write --limit {}={}", name, this->*limit.member));
    }
    this->*limit.member = static_cast<std::size_t>(*value);
    return;
  }
  throw Error(fmt::format("there is no limit called `{}`", name), "the limits are " + listed(names));
}

Error Limits::exceeded(std::size_t Limits::*limit, std::string_view what, Span span) const {
  const Adjustable& entry = *std::find_if(std::begin(adjustable), std::end(adjustable),
                                          [&](const Adjustable& candidate) { return candidate.member == limit; });
  return {span, fmt::format("{}: the limit is {} {}", what, this->*limit, entry.unit),
          fmt::format("if the model really needs more, raise it with --limit {}=N", entry.name)};
}

}  // namespace saltus
