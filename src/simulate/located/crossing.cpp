#include "simulate/located/crossing.hpp"

#include <boost/math/tools/toms748_solve.hpp>
#include <cfloat>

namespace saltus {
namespace {

/// The narrowest stretch, as a fraction of the segment.
constexpr double resolution = 1e-17;
/// After this many enclosures in one segment, excursions within the solver's tolerance are let go too.
constexpr std::size_t exacting_enclosures = 400;
constexpr std::size_t most_enclosures = 200'000;

bool is_resolved(double from, double to) { return to - from <= std::max(resolution, 2 * DBL_EPSILON * to); }

}  // namespace

std::optional<double> CrossingFinder::first_crossing(Piece& piece, const Segment& segment, const Point& point,
                                                     double window) {
  const std::size_t count = piece.surfaces.size();
  if (count == 0) return std::nullopt;
  piece_ = &piece;
  segment_ = &segment;
  enclosures_ = 0;
  point.load_into(piece.gaps());
  registers_.resize(std::max<std::size_t>(registers_.size(), piece.gaps_to_enclose().end));
  std::copy_n(point.slots.begin(), std::min(point.slots.size(), piece.inputs - piece.states - 1),
              registers_.begin() + piece.states + 1);

  noise_.assign(count, 0);
  tolerated_.resize(count);
  head_start_.assign(count, 0);
  for (const double end : {1.0, 0.0}) {
    const std::span<const double> gaps = gaps_at(end);
    for (std::size_t i = 0; i < count; ++i) {
      const double size = std::isfinite(gaps[count + i]) ? gaps[count + i] : 0;
      noise_[i] += 8 * DBL_EPSILON * size;
      tolerated_[i] = std::max(noise_[i], tolerance_.at(size));
      // What was let go in the last step must not be found at the very start of this one, with no progress made.
      const double start = end == 0 && !std::isnan(gaps[i]) ? margin(i, gaps[i]) : 0;
      if (start < 0) head_start_[i] = noise_[i] - start;
    }
  }
  const std::optional<double> first = search(0, 1);
  if (!first || count == 1) return first;
  const double later = *first + window / segment.length;
  return count_outside(later) > count_outside(*first) ? later : *first;
}

std::span<const double> CrossingFinder::gaps_at(double fraction) {
  TapeFunction& gaps = piece_->gaps();
  segment_->state_at(fraction, gaps.inputs());
  gaps.inputs()[piece_->states] = segment_->time_at(fraction);
  return gaps();
}

double CrossingFinder::margin(std::size_t surface, double gap) const {
  const unsigned sides = piece_->surfaces[surface].sides;
  const bool allowed = (sides & side_of(gap)) != 0;
  if (sides == Undefined || std::isnan(gap)) return allowed ? 1 : -1;
  const double distance = std::clamp(std::abs(gap), DBL_MIN, 1e100);
  return (allowed ? distance : -distance) + head_start_[surface];
}

std::size_t CrossingFinder::count_outside(double fraction) {
  const std::span<const double> gaps = gaps_at(fraction);
  std::size_t outside = 0;
  for (std::size_t i = 0; i < noise_.size(); ++i) outside += margin(i, gaps[i]) < 0 ? 1 : 0;
  return outside;
}

bool CrossingFinder::is_clear(double from, double to) {
  const std::size_t n = piece_->states;
  for (std::size_t i = 0; i < n; ++i) registers_[i] = {segment_->states[i], from, to};
  registers_[n] = {Polynomial{segment_->start, segment_->length}, from, to};
  enclose(piece_->gaps_to_enclose(), registers_.data());
  const std::vector<double>& allowance = ++enclosures_ > exacting_enclosures ? tolerated_ : noise_;
  for (std::size_t i = 0; i < noise_.size(); ++i) {
    const auto [low, high] = registers_[piece_->inputs + i].bounds();
    if (piece_->surfaces[i].sides != Undefined && std::min(margin(i, low), margin(i, high)) < -allowance[i] - DBL_MIN)
      return false;
  }
  return true;
}

/// Narrows down some crossing, if the end of the stretch is outside.
std::optional<CrossingFinder::Bracket> CrossingFinder::bracket(double from, double to) {
  std::optional<Bracket> found;
  std::span<const double> gaps = gaps_at(to);
  for (std::size_t i = 0; i < noise_.size(); ++i) {
    const double at_end = margin(i, gaps[i]);
    if (at_end >= -noise_[i] - DBL_MIN) continue;
    const auto margin_at = [&](double fraction) {
      const double value = margin(i, gaps_at(fraction)[i]);
      return value == 0 ? DBL_MIN : value;
    };
    const double at_start = margin_at(from);
    std::uintmax_t iterations = 400;
    const auto [inside, outside] =
        at_start < 0 || from >= to
            ? std::pair(from, from)
            : boost::math::tools::toms748_solve(margin_at, from, to, at_start, at_end, is_resolved, iterations);
    found = {inside, to = outside};
    gaps = gaps_at(to);
  }
  return found;
}

std::optional<double> CrossingFinder::search(double from, double to) {
  const bool whole = from == 0 && to == 1;
  const bool clear = is_clear(from, to);
  if (clear && !whole) return std::nullopt;
  // The whole is looked at anyway, for a gap that stops being NaN.
  if (const std::optional<Bracket> found = bracket(from, to)) {
    return found->inside > from && found->inside < to ? search(from, found->inside).value_or(found->outside)
                                                      : found->outside;
  }
  given_up_ = given_up_ || enclosures_ > most_enclosures;
  if (clear || is_resolved(from, to) || enclosures_ > most_enclosures) return std::nullopt;
  const double middle = (from + to) / 2;
  const std::optional<double> early = search(from, middle);
  return early ? early : search(middle, to);
}

}  // namespace saltus
