#include "simulate/located/handover.hpp"

#include <utility>

namespace saltus {
namespace {

/// The assignment that a cluster has just made, or else the equation whose rate has changed the most.
std::pair<Object*, Span> cause_of_event(const Course& course) {
  const Situation& situation = course.situation;
  const Cluster& cluster = *situation.cluster;
  const Trace::Act* cause = cluster.last_reset;
  situation.point.load_into(situation.piece->flow());
  const std::span<const double> rates = situation.piece->flow()();
  double largest = -1;
  for (std::size_t i = 0; !cluster.last_reset && i < std::min(rates.size(), course.rates.size()); ++i) {
    const Trace::Act& origin = situation.regime->routine.step->states[i].origin;
    if (!origin.statement || std::abs(rates[i] - course.rates[i]) <= largest) continue;
    largest = std::abs(rates[i] - course.rates[i]);
    cause = &origin;
  }
  Object* const object = cluster.members[cause ? cause->member : 0];
  return {object, cause ? cause->statement->span : object->type->span};
}

}  // namespace

void Handover::cross(Track& track) {
  Situation& situation = track.course.situation;
  Point point = track.course.exit_point();
  Piece& piece = track.course.piece();
  point.load_into(piece.gaps());
  point.load_into(piece.slopes());
  const std::span<const double> gaps = piece.gaps()();
  const std::span<const double> slopes = piece.slopes()();
  std::vector<Target> equalities;
  std::vector<Release> releases;
  for (std::size_t i = 0; i < piece.surfaces.size(); ++i) {
    const Surface& surface = piece.surfaces[i];
    if ((surface.sides & side_of(gaps[i])) != 0) continue;
    if (const auto release = situation.constrained ? situation.constrained->release_at(surface.key) : std::nullopt) {
      releases.push_back(*release);
      continue;
    }
    const double speed = std::abs(slopes[i]);
    const double tolerance = tolerance_.at(gaps[piece.surfaces.size() + i]);
    judge_blur(track, surface, point, speed, tolerance);
    if (surface.observed_only) continue;
    const Side side = gaps[i] != 0 ? side_of(gaps[i]) : surface.sides == Above ? Below : Above;
    track.crossings.push_back(
        {surface.key, situation.constrained ? surface.origin : &piece, side, surface.sides, surface.equality, speed});
    // A gap that passes through infinity has not passed through zero.
    const bool at_zero = std::abs(gaps[i]) <= tolerance + clock_.window(point.time) * speed && std::abs(gaps[i]) < 1;
    if (surface.equality && surface.sides != On && at_zero) equalities.push_back({Gauge::gap(piece, surface), On});
  }
  point.time = clock_.now();
  for (const Target& equality : equalities) {
    Point exact = point;
    nudge(exact, {&equality, 1});
    if (Reading(equality.gauge, exact).value == 0) point = std::move(exact);
  }
  wake_at(track, std::move(point), releases);
  if (!equalities.empty()) note_ties(piece, track, situation.regime->point_of(*situation.cluster, clock_.now()));
}

/// A surface that is crossed again and again, and too slowly to leave the tolerance, is blurred until that changes.
void Handover::judge_blur(Track& track, const Surface& surface, const Point& point, double speed, double tolerance) {
  Course& course = track.course;
  const double reach = speed * course.segment.length / 100;
  // The second test is exact: a gap such as x^3 moves slowly although x does not.
  if (reach > tolerance || reach >= Reading(Gauge::gap(course.piece(), surface), point).tolerance(tolerance_)) {
    course.blurred.erase(surface.key);
  } else if (surface.sides != On && (surface.observed_only || track.history.count(surface.key) > 2)) {
    course.blurred.insert(surface.key);
  }
}

/// Rounding may keep the two sides of an equality from ever being the same number.
void Handover::note_ties(Piece& piece, const Track& track, const Point& point) {
  for (const Crossing& crossing : track.crossings) {
    if (!crossing.equality || crossing.came_from == On) continue;
    const Surface& surface = *piece.find(crossing.key);
    const double left = Reading({&piece, surface.left}, point).value;
    const double right = Reading({&piece, surface.right}, point).value;
    if (left != right && std::abs(left - right) < 1) engine_.moment.ties.emplace_back(left, right);
  }
}

void Handover::wake_at(Track& track, Point point, std::span<const Release> releases) {
  Situation& situation = track.course.situation;
  Cluster& cluster = *situation.cluster;
  if (situation.constrained) {
    situation.constrained->project(point);
    std::vector<Target> targets;
    for (std::size_t i = 0; i < situation.constrained->constraints().size(); ++i) {
      const Constraint& constraint = situation.constrained->constraints()[i];
      const auto release = std::ranges::find(releases, i, &Release::constraint);
      constraint.add_targets(targets, release == releases.end() ? constraint.side : release->side);
      release == releases.end() ? track.held.push_back(constraint)
                                : engine_.journal.record({Event::Kind::Release, constraint.object, constraint.span});
    }
    nudge(point, targets);
  }
  situation.regime->reveal(point, cluster);
  engine_.check_finite(cluster, situation.regime->routine.step);
  track.x_on_waking = std::move(point.x);
  track.slots_on_waking = cluster.slots;
  cluster.last_reset = nullptr;
  cluster.status = Cluster::Status::Awake;
}

void Handover::resume(Track& track, Cluster& cluster) {
  Situation& situation = track.course.situation;
  Regime& regime = regimes_.of(cluster, engine_.find_step(cluster));
  if (situation.regime && situation.regime != &regime && !regime.has_states_of(*situation.regime)) {
    for (const Constraint& lost : std::exchange(track.held, {}))
      engine_.journal.record({Event::Kind::Release, lost.object, lost.span});
    for (Crossing& crossing : track.crossings) crossing.piece = nullptr;
  }
  const Regime* const old_regime = situation.regime;
  const Piece* const old_piece = situation.piece;
  situation = {&cluster, &regime, nullptr, regime.point_of(cluster, clock_.now())};
  situation.piece = &regime.piece_at(situation.point);
  if (track.crossings.empty() && track.held.empty()) return;
  const bool steered = situation.piece->rates_key != old_piece->rates_key ||
                       !regime.only_samples_since(*old_regime, track.slots_on_waking, cluster.slots);
  constrain(track, steered);
}

void Handover::constrain(Track& track, bool steered) {
  Situation& situation = track.course.situation;
  const std::vector<Crossing> crossings = std::exchange(track.crossings, {});
  const bool jumped = situation.point.x != track.x_on_waking;
  for (const auto& accumulation : constrainer_.constrain(situation, std::exchange(track.held, {}), crossings, jumped)) {
    // A body that merely starts at rest has not bounced.
    if (track.history.count(accumulation.crossing->key) == 0) continue;
    zeno_points_.expect(clock_.now() + accumulation.time_left, *accumulation.object, accumulation.span);
  }
  if (crossings.empty()) return;
  // A sample can undo a crossing that was no deeper than rounding, and time would then stand still.
  if (jumped && !steered) track.course.earliest_exit = clock_.now() + clock_.window(clock_.now());
  track.history.add(clock_.now(), crossings[0], situation.point.x, steered);
  if (const auto limit = track.history.limit(clock_.imminent())) reach(track, *limit);
}

/// A cycle of events has shrunk to nothing. The motion slides from there if it can, and otherwise the run stops.
void Handover::reach(Track& track, const EventHistory::Limit& limit) {
  Situation& situation = track.course.situation;
  const Point meeting{limit.x, clock_.now(), situation.cluster->slots};
  if (constrainer_.slide_on_all(situation, meeting, limit.cycle)) return void(track.history = {});
  if (limit.time > engine_.settings.end_time() + clock_.window(limit.time)) return;

  situation.regime->reveal(meeting, *situation.cluster);
  clock_.move_to(limit.time);
  const auto [object, span] = cause_of_event(track.course);
  zeno_points_.stop(*object, span);
}

}  // namespace saltus
