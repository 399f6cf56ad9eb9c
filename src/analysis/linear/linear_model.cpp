#include "analysis/linear/linear_model.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "tape/derivative.hpp"
#include "tape/rewriter.hpp"

namespace saltus {
namespace {

bool all_finite(const std::vector<double>& numbers) {
  return std::ranges::all_of(numbers, [](double x) { return std::isfinite(x); });
}

double length(const std::vector<double>& vector) {
  double result = 0;
  for (const double x : vector) result = std::hypot(result, x);
  return result;
}

LinearModel expand(const Dynamics& dynamics, const std::vector<double>& point) {
  Graph graph;
  Rewriter moved(*dynamics.graph, [&](std::uint32_t input) { return graph.input(input, point[input]); });
  const auto add_row = [&](const Term& term, Matrix& by_states, Matrix& by_inputs) {
    const std::vector<double> slopes = gradient(moved(term), point.size());
    const auto first_input = slopes.begin() + static_cast<std::ptrdiff_t>(dynamics.states.size());
    by_states.emplace_back(slopes.begin(), first_input);
    by_inputs.emplace_back(first_input, slopes.end());
  };
  LinearModel model{point};
  for (const Term& rate : dynamics.rates) {
    model.rates.push_back(moved(rate).value);
    add_row(rate, model.a, model.b);
  }
  for (const Term& reading : dynamics.readings) add_row(reading, model.c, model.d);
  model.in_modes = std::ranges::all_of(moved.guards(), [](const Term& guard) { return guard.value != 0; });
  return model;
}

/// Each step is the shortest that the linear model allows, and is halved until it lowers the rates.
LinearModel descend(const Dynamics& dynamics, bool move_inputs) {
  LinearModel model = linearize(dynamics, dynamics.point);
  for (int iteration = 0; iteration < 100 && length(model.rates) > 0; ++iteration) {
    Matrix slopes = model.a;
    for (std::size_t i = 0; move_inputs && i < slopes.size(); ++i)
      slopes[i].insert(slopes[i].end(), model.b[i].begin(), model.b[i].end());
    const std::vector<double> step = least_squares(slopes, model.rates);
    bool improved = false;
    for (int halvings = 0; !improved && halvings < 30; ++halvings) {
      std::vector<double> point = model.point;
      for (std::size_t i = 0; i < step.size(); ++i) point[i] -= std::ldexp(step[i], -halvings);
      LinearModel next = expand(dynamics, point);
      improved = length(next.rates) < length(model.rates) && std::ranges::all_of(next.a, all_finite) &&
                 std::ranges::all_of(next.b, all_finite);
      if (improved) model = std::move(next);
    }
    if (!improved) break;
  }
  return model;
}

}  // namespace

std::vector<std::size_t> LinearModel::moving_states() const {
  std::vector<std::size_t> moving;
  for (std::size_t i = 0; i < rates.size(); ++i) {
    double size = 1;
    for (std::size_t j = 0; j < point.size(); ++j)
      size += std::abs(point[j] * (j < a.size() ? a[i][j] : b[i][j - a.size()]));
    if (!(std::abs(rates[i]) <= 1e-9 * size)) moving.push_back(i);
  }
  return moving;
}

LinearModel linearize(const Dynamics& dynamics, const std::vector<double>& point) {
  LinearModel model = expand(dynamics, point);
  const auto refusal = [](const Place& place, std::string_view what) {
    return Error(place.declaration().span, fmt::format("{}`{}` has no finite slope here", what, place.full_name()),
                 "look for a division by zero or a root of zero, or choose another point with --set or --at");
  };
  for (std::size_t i = 0; i < model.a.size(); ++i) {
    if (!std::isfinite(model.rates[i] + point[i]) || !all_finite(model.a[i]) || !all_finite(model.b[i]))
      throw refusal(dynamics.states[i], "the rate of ");
  }
  for (std::size_t i = 0; i < model.c.size(); ++i) {
    if (!all_finite(model.c[i]) || !all_finite(model.d[i])) throw refusal(dynamics.outputs[i], "");
  }
  return model;
}

std::vector<double> find_equilibrium(const Dynamics& dynamics) {
  LinearModel model = descend(dynamics, false);
  if (!model.moving_states().empty() && !dynamics.inputs.empty()) model = descend(dynamics, true);
  std::vector<std::string> moving;
  for (const std::size_t state : model.moving_states()) moving.push_back(dynamics.states[state].full_name());
  if (!moving.empty()) {
    throw Error(fmt::format("--trim finds no equilibrium near this point: it cannot stop {}", listed(moving)),
                "start closer with --set or --at, free an --input, or leave what must move out of --states");
  }
  // Rounding leaves crumbs where the answer is zero.
  std::vector<double> swept = model.point;
  for (double& x : swept) x = std::abs(x) < 1e-12 * length(dynamics.point) ? 0 : x;
  return length(expand(dynamics, swept).rates) <= length(model.rates) + 1e-14 ? swept : model.point;
}

}  // namespace saltus
