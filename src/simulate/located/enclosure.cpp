#include "simulate/located/enclosure.hpp"

#include <numbers>

#include "tape/derivative.hpp"

namespace saltus {
namespace {

/// Row j gives coefficient j of the Bernstein form, whose coefficients bound the polynomial and are exact at its ends.
constexpr double to_bernstein[degree + 1][degree + 1] = {
    {1, -1, 1, -1, 1, -1},        {1, -0.6, 0.2, 0.2, -0.6, 1},  {1, -0.2, -0.2, 0.2, 0.2, -1},
    {1, 0.2, -0.2, -0.2, 0.2, 1}, {1, 0.6, 0.2, -0.2, -0.6, -1}, {1, 1, 1, 1, 1, 1},
};

/// How far it may be from its value in the middle.
double radius(const Enclosure& a) {
  double sum = a.slack;
  for (int k = 1; k <= degree; ++k) sum += std::abs(a.terms[k]);
  return sum;
}

Enclosure between(double low, double high) {
  Enclosure result(std::isfinite(high - low) ? (low + high) / 2 : 0);
  result.slack = std::isfinite(high - low) ? (high - low) / 2 : HUGE_VAL;
  return result;
}

Enclosure anything() { return between(-HUGE_VAL, HUGE_VAL); }

Enclosure operator+(Enclosure a, const Enclosure& b) {
  for (int k = 0; k <= degree; ++k) a.terms[k] += b.terms[k];
  a.slack += b.slack;
  return a;
}

Enclosure scaled(Enclosure a, double factor) {
  for (double& term : a.terms) term *= factor;
  a.slack = factor == 0 ? 0 : a.slack * std::abs(factor);
  return a;
}

Enclosure operator-(const Enclosure& a, const Enclosure& b) { return a + scaled(b, -1); }

Enclosure operator*(const Enclosure& a, const Enclosure& b) {
  const double radius_a = radius(a);
  const double radius_b = radius(b);
  if (radius_a == 0) return scaled(b, a.terms[0]);
  if (radius_b == 0) return scaled(a, b.terms[0]);
  Enclosure product;
  product.slack = a.slack * (std::abs(b.terms[0]) + radius_b) + b.slack * (std::abs(a.terms[0]) + radius_a);
  for (int i = 0; i <= degree; ++i) {
    for (int j = 0; j <= degree; ++j) {
      const double term = a.terms[i] * b.terms[j];
      (i + j <= degree ? product.terms[i + j] : product.slack) += i + j <= degree ? term : std::abs(term);
    }
  }
  return product;
}

/// The tangent in the middle, with slack for how much the slope varies, or else the plain range if that is narrower.
Enclosure tangent_or_range(const Enclosure& a, double value, double slope, double slope_variation,
                           const Enclosure& range) {
  Enclosure tangent = scaled(a, slope);
  tangent.terms[0] = value;
  tangent.slack += slope_variation * radius(a);
  return tangent.slack < range.slack ? tangent : range;
}

/// A function's Taylor series about the middle. `derivative(k, x)` gives its derivatives; the first one that is left
/// out must be largest at an end of the range, or be given as that bound.
template <class KthDerivative>
Enclosure series(const Enclosure& a, const KthDerivative& derivative) {
  constexpr double factorials[degree + 2] = {1, 1, 2, 6, 24, 120, 720};
  const double middle = a.terms[0];
  const double reach = radius(a);
  Enclosure offset = a;
  offset.terms[0] = 0;
  Enclosure sum = derivative(degree, middle) / factorials[degree];
  for (int k = degree - 1; k >= 0; --k) sum = sum * offset + derivative(k, middle) / factorials[k];
  const double largest =
      std::max(std::abs(derivative(degree + 1, middle - reach)), std::abs(derivative(degree + 1, middle + reach)));
  sum.slack += largest / factorials[degree + 1] * (reach * reach * reach) * (reach * reach * reach);
  return sum;
}

Enclosure wave(Op op, const Enclosure& a) {
  if (!(radius(a) < 2)) return between(-1, 1);
  const double cycle[] = {std::sin(a.terms[0]), std::cos(a.terms[0]), -std::sin(a.terms[0]), -std::cos(a.terms[0])};
  const Enclosure result =
      series(a, [&](int k, double) { return k > degree ? 1 : cycle[(k + (op == Op::Cos ? 1 : 0)) % 4]; });
  return result.slack < 1 ? result : between(-1, 1);
}

/// For `op(a, b)` with a fixed b, where both the function and its slope are monotone on each side of 0.
Enclosure monotone(Op op, const Enclosure& a, double b = 0) {
  auto [low, high] = a.bounds();
  const bool needs_positive = op == Op::Sqrt || (op == Op::Power && b > 0 && b != std::floor(b));
  if (needs_positive && high >= 0) low = std::max(low, 0.0);  // a distance is overestimated below 0
  const auto value = [&](double x) { return compute(op, x, b); };
  const auto slope = [&](double x) { return partial(op, 0, x, b, value(x)).value; };
  const double middle = a.terms[0];
  const double turn = std::clamp(0.0, std::min(low, high), high);
  double variation = 0;
  for (const double x : {low, turn, high}) {
    if (!std::isfinite(value(x))) return anything();
    variation = compute(Op::Max, variation, std::abs(slope(x) - slope(middle)));
  }
  const auto [least, greatest] = std::minmax({value(low), value(turn), value(high)});
  return tangent_or_range(a, value(middle), slope(middle), variation, between(least, greatest));
}

double power_derivative(double exponent, int order, double x) {
  double factor = 1;
  for (int k = 0; k < order; ++k) factor *= exponent - k;
  return factor == 0 ? 0 : factor * std::pow(x, exponent - order);
}

/// As `monotone`, but by a series where that converges quickly: it proves far more in one go.
Enclosure smooth(Op op, const Enclosure& a, double b = 0) {
  const double reach = radius(a);
  const double size = std::abs(a.terms[0]);
  if (op == Op::Exp && reach < 1) return series(a, [](int, double x) { return std::exp(x); });
  // Over a very short stretch the tangent is as good, and cheaper.
  const bool whole_power = op == Op::Power && b >= 0 && b == std::floor(b);
  if (!whole_power && !(reach < size / 3 && reach > 1e-6 * size)) return monotone(op, a, b);
  if (op == Op::Log)
    return series(a, [](int k, double x) { return k == 0 ? std::log(x) : power_derivative(-1, k - 1, x); });
  if (op != Op::Power && op != Op::Sqrt) return monotone(op, a, b);
  return series(a, [&](int k, double x) { return power_derivative(op == Op::Sqrt ? 0.5 : b, k, x); });
}

Enclosure operator/(const Enclosure& a, const Enclosure& b) {
  if (radius(b) == 0) return scaled(a, 1 / b.terms[0]);
  const auto [low, high] = b.bounds();
  if (low <= 0 && high >= 0) return anything();
  if (!(radius(b) < std::abs(b.terms[0]) / 3)) return a * between(1 / high, 1 / low);
  return a * series(b, [](int order, double x) {
           double derivative = 1 / x;
           for (int k = 1; k <= order; ++k) derivative *= -k / x;
           return derivative;
         });
}

Enclosure angle(const Enclosure& y, const Enclosure& x) {
  constexpr double pi = std::numbers::pi;
  if (x.bounds().first > 0) return monotone(Op::Atan, y / x);
  const auto [low, high] = y.bounds();
  if (low > 0 || high < 0) return Enclosure(low > 0 ? pi / 2 : -pi / 2) - monotone(Op::Atan, x / y);
  return between(-pi, pi);
}

/// A function that has one formula below 0 and another above, and lies between them.
Enclosure by_sign(const Enclosure& a, const Enclosure& below, const Enclosure& above) {
  const auto [low, high] = a.bounds();
  if (low > 0 || high < 0) return low > 0 ? above : below;
  return between(std::min(below.bounds().first, above.bounds().first),
                 std::max(below.bounds().second, above.bounds().second));
}

Enclosure absolute(const Enclosure& a) {
  const auto [low, high] = a.bounds();
  return low >= 0 ? a : high <= 0 ? scaled(a, -1) : between(0, std::max(-low, high));
}

Enclosure enclose(Op op, const Enclosure& a, const Enclosure& b, const Enclosure& c) {
  switch (op) {
    case Op::Copy:
    case Op::Wrap: return a;
    case Op::Negate: return scaled(a, -1);
    case Op::Add: return a + b;
    case Op::Subtract: return a - b;
    case Op::Multiply: return a * b;
    case Op::ProductPlus: return a * b + c;
    case Op::ProductMinus: return a * b - c;
    case Op::MinusProduct: return c - a * b;
    case Op::Select: return a.terms[0] != 0 ? b : c;
    default: break;
  }
  // Either choice of pivot gives the same solution.
  if (op == Op::Outweighs || (radius(a) == 0 && (arity(op) == 1 || radius(b) == 0)))
    return compute(op, a.terms[0], b.terms[0]);
  switch (op) {
    case Op::Divide: return a / b;
    case Op::Power: return radius(b) == 0 ? smooth(op, a, b.terms[0]) : smooth(Op::Exp, b * smooth(Op::Log, a));
    case Op::Sin:
    case Op::Cos: return wave(op, a);
    case Op::Tan: return wave(Op::Sin, a) / wave(Op::Cos, a);
    case Op::Atan2: return angle(a, b);
    case Op::Abs: return absolute(a);
    case Op::Min: return scaled(a + b - absolute(a - b), 0.5);
    case Op::Max: return scaled(a + b + absolute(a - b), 0.5);
    // The derivatives of those three.
    case Op::Signum: return by_sign(a, -1, 1);
    case Op::Less:
    case Op::LessEqual: return by_sign(a - b, 1, 0);
    default: return arity(op) == 1 ? smooth(op, a) : anything();
  }
}

}  // namespace

Enclosure::Enclosure(const Polynomial& whole, double from, double to) : terms(whole) {
  const double middle = (from + to) / 2;
  for (int done = 0; done < degree; ++done) {
    for (int k = degree - 1; k >= done; --k) terms[k] += middle * terms[k + 1];
  }
  double scale = 1;
  for (double& term : terms) {
    term *= scale;
    scale *= (to - from) / 2;
  }
}

std::pair<double, double> Enclosure::bounds() const {
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
  for (const auto& row : to_bernstein) {
    double coefficient = 0;
    for (int k = 0; k <= degree; ++k) coefficient += row[k] * terms[k];
    if (std::isnan(coefficient + slack)) return {-HUGE_VAL, HUGE_VAL};
    low = std::min(low, coefficient);
    high = std::max(high, coefficient);
  }
  return {low - slack, high + slack};
}

void enclose(const Tape& tape, Enclosure* r) {
  std::copy(tape.constants.begin(), tape.constants.end(), r + tape.first_constant);
  for (const Instruction& i : tape.code) {
    r[i.result] = i.op == Op::Lookup ? r[tape.looked_up(i, r[i.a].terms[0])] : enclose(i.op, r[i.a], r[i.b], r[i.c]);
  }
}

}  // namespace saltus
