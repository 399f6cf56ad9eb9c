#include "world/random.hpp"

#include <bit>

namespace saltus {
namespace {

constexpr std::int64_t first_modulus = 2147483563;
constexpr std::int64_t second_modulus = 2147483399;

std::int64_t times_power(std::int64_t value, std::int64_t base, std::uint64_t exponent, std::int64_t modulus) {
  for (; exponent > 0; exponent /= 2, base = base * base % modulus) {
    if (exponent % 2 == 1) value = value * base % modulus;
  }
  return value;
}

LecuyerState advanced(const LecuyerState& state, std::uint64_t steps) {
  return {times_power(state.first, 40014, steps, first_modulus),
          times_power(state.second, 40692, steps, second_modulus)};
}

std::uint32_t output_of(const LecuyerState& state) {
  const std::int64_t difference = state.first - state.second;
  return static_cast<std::uint32_t>(difference < 1 ? difference + first_modulus - 1 : difference);
}

}  // namespace

LecuyerState LecuyerState::split() {
  const LecuyerState next = advanced(*this, 1);
  const LecuyerState right{next.first, second == 1 ? second_modulus - 1 : second - 1};
  *this = {first == first_modulus - 1 ? 1 : first + 1, next.second};
  return right;
}

double LecuyerState::number_after(std::uint64_t steps) const {
  constexpr std::uint32_t base = 2147483561;
  const std::uint32_t mixed =
      output_of(advanced(*this, steps + 2)) + (output_of(advanced(*this, steps + 1)) + base) * base;
  return 0.5 + (1.0 / 4294967295) * static_cast<std::int32_t>(mixed + 0x80000000U);
}

RandomStream::RandomStream(std::uint64_t seed, std::span<const std::uint32_t> id) : state_(seed) {
  for (const std::uint32_t component : id) state_ = next() ^ component;
  state_ = next();
}

std::uint64_t RandomStream::next() { return random_bits(state_ += random_increment); }

std::uint64_t scrambled_rank(std::span<const std::uint32_t> id) {
  std::uint32_t hash = 83007;  // MurmurHash3 of the components after the first, last first
  for (std::size_t i = id.size(); i-- > 1;) {
    hash = std::rotl(hash ^ std::rotl(id[i] * 0xCC9E2D51U, 15) * 0x1B873593U, 13) * 5 + 0xE6546B64U;
  }
  hash ^= static_cast<std::uint32_t>(id.size() - 1);
  hash = (hash ^ hash >> 16) * 0x85EBCA6BU;
  hash = (hash ^ hash >> 13) * 0xC2B2AE35U;
  hash ^= hash >> 16;

  hash += ~(hash << 9);
  hash ^= hash >> 14;
  hash += hash << 4;
  hash ^= hash >> 10;
  std::uint64_t rank = 0;
  for (int shift = 0; shift < 32; shift += 5) rank = rank << 5 | (hash >> shift & 31);
  return rank;
}

}  // namespace saltus
