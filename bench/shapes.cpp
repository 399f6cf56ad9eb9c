// The models of models/shapes written directly against Boost.Odeint.
// Usage: shapes NAME. Prints one value of the final state.
#include <Eigen/Dense>
#include <array>
#include <boost/numeric/odeint/stepper/runge_kutta4.hpp>
#include <cmath>
#include <cstdio>
#include <map>
#include <numeric>
#include <string>
#include <vector>

namespace odeint = boost::numeric::odeint;
using State = std::vector<double>;
constexpr double h = 1.0 / 1024;
constexpr int steps = 10240;

double building() {
  constexpr int n = 1000;
  State state(n, 20), heat(n), leak(n);
  state.push_back(0);
  for (int i = 0; i < n; ++i) leak[i] = 1 + 0.001 * i;
  odeint::runge_kutta4<State> stepper;
  auto flow = [&](const State& s, State& d, double) {
    for (int i = 0; i < n; ++i) d[i] = heat[i] - leak[i] * s[i];
    d[n] = std::accumulate(s.begin(), s.begin() + n, 0.0) / n;
  };
  for (int k = 0; k < steps; ++k) {
    stepper.do_step(flow, state, 0, h);
    for (int i = 0; i < n; ++i) heat[i] = state[i] <= 18 ? 100 : state[i] >= 22 ? 0 : heat[i];
  }
  return state[n];
}

double matrices() {
  using Small = std::array<double, 12>;  // w, then r by columns
  using Eigen::Map, Eigen::Matrix3d, Eigen::Vector3d;
  const Matrix3d inertia{{2, 0.1, 0}, {0.1, 3, 0.2}, {0, 0.2, 4}};
  const Matrix3d inverse = inertia.inverse();
  Small state{0.1, 2, 0.1, 1, 0, 0, 0, 1, 0, 0, 0, 1};
  odeint::runge_kutta4<Small> stepper;
  auto flow = [&](const Small& s, Small& d, double) {
    const Matrix3d skew{{0, -s[2], s[1]}, {s[2], 0, -s[0]}, {-s[1], s[0], 0}};
    Map<Vector3d>{&d[0]} = -inverse * (skew * (inertia * Map<const Vector3d>(&s[0])));
    Map<Matrix3d>{&d[3]} = Map<const Matrix3d>(&s[3]) * skew;
  };
  for (int k = 0; k < 1 << 19; ++k) stepper.do_step(flow, state, 0, h);
  return state[3];
}

double pairs() {
  constexpr int n = 500;
  State state(3 * n), torque(n);  // angles, their rates, clocks
  for (int i = 0; i < n; ++i) state[i] = 0.001 * (i + 1);
  odeint::runge_kutta4<State> stepper;
  auto flow = [&](const State& s, State& d, double) {
    for (int i = 0; i < n; ++i) {
      d[i] = s[n + i];
      d[n + i] = 9.8 * std::sin(s[i]) + torque[i];
      d[2 * n + i] = 1;
    }
  };
  for (int k = 0; k < steps; ++k) {
    stepper.do_step(flow, state, 0, h);
    for (int i = 0; i < n; ++i) {
      if (state[2 * n + i] <= 0.0015) continue;
      state[2 * n + i] = 0;
      torque[i] = 1 - 20 * state[i] - 0.5 * state[n + i];
    }
  }
  return state[n - 1];
}

double tree() {
  constexpr int n = 512;
  State state(2 * n + 1), sums(n);
  for (int i = 0; i < n; ++i) state[i] = 1 + 0.01 * i;
  odeint::runge_kutta4<State> stepper;
  auto flow = [&](const State& s, State& d, double) {
    for (int i = 0; i < n; ++i) {
      d[i] = s[n + i];
      d[n + i] = -9.81;
    }
    for (int i = 0; i < n / 2; ++i) sums[n / 2 + i] = s[2 * i] + s[2 * i + 1];
    for (int i = n / 2 - 1; i > 0; --i) sums[i] = sums[2 * i] + sums[2 * i + 1];
    d[2 * n] = sums[1];
  };
  for (int k = 0; k < steps; ++k) {
    stepper.do_step(flow, state, 0, h);
    for (int i = 0; i < n; ++i)
      if (state[i] <= 0 && state[n + i] < 0) state[n + i] *= -0.95;
  }
  return state[2 * n];
}

int main(int argc, char** argv) {
  const std::map<std::string, double (*)()> models{
      {"building", building}, {"matrices", matrices}, {"pairs", pairs}, {"tree", tree}};
  if (argc != 2 || models.count(argv[1]) == 0) return 2;
  std::printf("%.17g\n", models.at(argv[1])());
}
