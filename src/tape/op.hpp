#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

namespace saltus {

// Every scalar is a double: a truth value is 0 or 1, and an integer is a whole double of 32 bits.

/// Towards zero, saturating; NaN gives 0.
inline std::int32_t to_integer(double x) {
  return std::isnan(x) ? 0 : static_cast<std::int32_t>(std::clamp(x, -2147483648.0, 2147483647.0));
}

/// Adding zero turns -0 into 0, which is the only zero that integers have.
inline double wrap(double x) {
  if (std::abs(x) <= 2147483647.0) return x + 0.0;
  return std::abs(x) < 0x1p62 ? static_cast<std::int32_t>(static_cast<std::int64_t>(x)) : x;
}

inline double wrapped_product(double a, double b) {
  if (std::abs(a * b) <= 2147483647.0) return a * b + 0.0;
  return static_cast<std::int32_t>(static_cast<std::int64_t>(to_integer(a)) * to_integer(b));
}

inline std::uint64_t bits_of(double x) { return std::bit_cast<std::uint64_t>(x); }

inline constexpr std::uint64_t random_increment = 0x9E3779B97F4A7C15;

/// What SplitMix64 gives for a state, which grows by `random_increment` before each number.
inline std::uint64_t random_bits(std::uint64_t state) {
  state = (state ^ state >> 30) * 0xBF58476D1CE4E5B9;
  state = (state ^ state >> 27) * 0x94D049BB133111EB;
  return state ^ state >> 31;
}

/// The number in [0, 1) that follows so many others, from a state given as two integers.
inline double random_fraction(double high, double low, double taken) {
  const auto bits = [](double integer) -> std::uint64_t { return static_cast<std::uint32_t>(to_integer(integer)); };
  const std::uint64_t state = (bits(high) << 32 | bits(low)) + (bits(taken) + 1) * random_increment;
  return static_cast<double>(random_bits(state) >> 11) * 0x1p-53;
}

/// The scalar operations: name, number of operands, and the result in terms of `a`, `b` and `c`.
// clang-format off
#define SALTUS_OPS(OP)                                                        \
  OP(Copy, 1, a)                                                              \
  OP(Negate, 1, -a)                                                           \
  OP(Add, 2, a + b)                                                           \
  OP(Subtract, 2, a - b)                                                      \
  OP(Multiply, 2, (a * b))                                                    \
  OP(Divide, 2, a / b)                                                        \
  OP(ProductPlus, 3, (a * b) + c)                                             \
  OP(ProductMinus, 3, (a * b) - c)                                            \
  OP(MinusProduct, 3, c - (a * b))                                            \
  OP(Power, 2, b == 2 ? a * a : std::pow(a, b))                               \
  OP(Sqrt, 1, std::sqrt(a))                                                   \
  OP(Cbrt, 1, std::cbrt(a))                                                   \
  OP(Exp, 1, std::exp(a))                                                     \
  OP(Log, 1, std::log(a))                                                     \
  OP(Log10, 1, std::log10(a))                                                 \
  OP(Sin, 1, std::sin(a))                                                     \
  OP(Cos, 1, std::cos(a))                                                     \
  OP(Tan, 1, std::tan(a))                                                     \
  OP(Asin, 1, std::asin(a))                                                   \
  OP(Acos, 1, std::acos(a))                                                   \
  OP(Atan, 1, std::atan(a))                                                   \
  OP(Atan2, 2, std::atan2(a, b))                                              \
  OP(Sinh, 1, std::sinh(a))                                                   \
  OP(Cosh, 1, std::cosh(a))                                                   \
  OP(Tanh, 1, std::tanh(a))                                                   \
  OP(Abs, 1, std::abs(a))                                                     \
  OP(Min, 2, ((b < a) | (b != b)) ? b : a)                                    \
  OP(Max, 2, ((b > a) | (b != b)) ? b : a)                                    \
  OP(Signum, 1, a > 0 ? 1.0 : a < 0 ? -1.0 : a)                               \
  OP(Floor, 1, std::floor(a))                                                 \
  OP(Ceil, 1, std::ceil(a))                                                   \
  OP(Rint, 1, std::rint(a))                                                   \
  OP(Truncate, 1, to_integer(a))                                              \
  OP(Less, 2, a < b ? 1.0 : 0.0)                                              \
  OP(LessEqual, 2, a <= b ? 1.0 : 0.0)                                        \
  OP(Equal, 2, a == b ? 1.0 : 0.0)                                            \
  OP(Same, 2, ((a == b) | ((a != a) & (b != b))) ? 1.0 : 0.0)                 \
  OP(SameBits, 2, bits_of(a) == bits_of(b) ? 1.0 : 0.0)                       \
  OP(Finite, 1, std::abs(a) < HUGE_VAL ? 1.0 : 0.0)                           \
  OP(Outweighs, 2, std::abs(a) > std::abs(b) ? 1.0 : 0.0)                     \
  OP(Not, 1, 1.0 - a)                                                         \
  OP(And, 2, (a * b))                                                         \
  OP(Or, 2, a < b ? b : a)                                                    \
  OP(Select, 3, a != 0 ? b : c)                                               \
  OP(Random, 3, random_fraction(a, b, c))                                     \
  OP(Wrap, 1, wrap(a))                                                        \
  OP(WrappedProduct, 2, wrapped_product(a, b))                                \
  OP(Remainder, 2, std::fmod(a, b) + 0.0)                                     \
  OP(ShiftLeft, 2, to_integer(a) << (to_integer(b) & 31))                     \
  OP(ShiftRight, 2, to_integer(a) >> (to_integer(b) & 31))                    \
  OP(BitAnd, 2, to_integer(a) & to_integer(b))                                \
  OP(BitOr, 2, to_integer(a) | to_integer(b))                                 \
  OP(BitXor, 2, to_integer(a) ^ to_integer(b))

enum class Op : std::uint8_t {
#define SALTUS_NAME(name, arity, result) name,
  SALTUS_OPS(SALTUS_NAME)
#undef SALTUS_NAME
  Lookup,    // item `a` of table `b`
  Input,     // only in graphs
  Constant,  // only in graphs
  Require,   // only in tapes: stop unless `a` holds
  Recall,    // only in tapes: a costly operation on `a`, skipped if `a` is as it was last time
  Run,       // only in tapes: one operation over many registers
};
// clang-format on

inline constexpr std::uint8_t operand_counts[] = {
#define SALTUS_ARITY(name, count, result) count,
    SALTUS_OPS(SALTUS_ARITY)
#undef SALTUS_ARITY
};

/// A table is not counted as an operand.
constexpr int arity(Op op) { return op < Op::Lookup ? operand_counts[static_cast<int>(op)] : op == Op::Lookup ? 1 : 0; }

/// Whether it is a call to the maths library with one operand.
constexpr bool is_costly(Op op) { return op >= Op::Cbrt && op <= Op::Tanh && op != Op::Atan2; }

[[gnu::always_inline]] inline double compute(Op op, double a, double b = 0, double c = 0) {
  switch (op) {
#define SALTUS_CASE(name, count, result) \
  case Op::name: return (result);
    SALTUS_OPS(SALTUS_CASE)
#undef SALTUS_CASE
    default: __builtin_unreachable();
  }
}

/// The item that a lookup takes. A guard deals with an index out of range; this only keeps the access safe.
inline std::size_t table_position(double index, std::size_t size) {
  return std::min<std::size_t>(std::max(to_integer(index), 0), size - 1);
}

}  // namespace saltus
