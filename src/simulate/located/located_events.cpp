#include "simulate/located/located_events.hpp"

#include <fmt/core.h>

#include <cfloat>
#include <queue>

#include "base/text.hpp"
#include "simulate/located/event_history.hpp"
#include "simulate/located/integrator.hpp"
#include "world/walk.hpp"

namespace saltus {
namespace {

/// Events closer than this fraction of the time are simultaneous.
constexpr double rounding = 1e-12;
/// A Zeno point closer than this fraction of the time counts as reached.
constexpr double imminence = 1e-9;

/// One cluster's way through time.
struct Track {
  std::uint64_t cluster_serial = 0;
  Course course{};
  /// Tells its entry in the queue from earlier ones.
  std::uint64_t version = 0;
  EventHistory history{};

  // From the cluster's waking to its flowing on.
  std::vector<Constraint> held{};
  std::vector<Crossing> crossings{};
  std::vector<double> x_on_waking{};

  // Within the present time step.
  std::uint64_t counted_step = 0;
  std::size_t events = 0;
  std::size_t solver_steps = 0;
};

struct Pending {
  double until;
  std::uint32_t cluster;
  std::uint64_t version;

  bool operator>(const Pending& other) const { return std::tie(until, cluster) > std::tie(other.until, other.cluster); }
};

/// Jumps that have been replaced by a contact, and that would have accumulated at this time.
struct ZenoPoint {
  std::shared_ptr<Object> object;
  Span span;
};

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

class LocatedEvents : public Flows {
 public:
  LocatedEvents(Engine& engine, DiscreteLoop& loop, Method method)
      : engine_(engine),
        moment_(engine.moment),
        loop_(loop),
        // Nothing is gained, and steps never end, below the rounding error.
        tolerance_{std::max(engine.options.relative_tolerance, 10 * DBL_EPSILON), engine.options.absolute_tolerance},
        integrator_(engine, method, tolerance_),
        constrainer_(engine, {engine, loop, regimes_}, tolerance_) {}

  void step(std::vector<Cluster*>& settled) override {
    admit(settled);
    const double start = moment_.time;
    while (moment_.time < engine_.settings.end_time()) {
      engine_.settings.check_step(moment_);
      const double target = tick_after(start);
      const double look = engine_.listener.next_time();
      const double zeno = zeno_points_.empty() ? HUGE_VAL : zeno_points_.begin()->first;
      const double stop = std::min({target, look < target - 1e-6 * moment_.time_step ? look : target, zeno});
      if (const std::optional<double> event = first_event_before(stop, target)) {
        instant(*event <= moment_.time + window(moment_.time) ? moment_.time : *event, target, false);
      } else if (stop < target - window(target)) {
        move_to(stop);
        stop == zeno ? announce_zeno_points() : engine_.listener.on_time();
      } else {
        instant(target, target, true);
        announce_zeno_points();
        break;
      }
    }
    ++moment_.step;
  }

  void refresh(Cluster& cluster) override {
    Situation& situation = tracks_[cluster.index].course.situation;
    const Point point = tracks_[cluster.index].course.point_at(now());
    situation.regime->reveal(point, cluster);
    if (situation.constrained)
      situation.constrained->blend_definitions(point, *situation.regime->routine.step, cluster);
  }

  void recall(Cluster& cluster) override {
    wake(tracks_[cluster.index], tracks_[cluster.index].course.point_at(now()));
  }

  std::size_t weight() const override { return regimes_.weight(); }

 private:
  double now() const { return moment_.time + moment_.lead; }
  double window(double time) const {
    return rounding * std::max(time, std::min(moment_.time_step, engine_.settings.end_time()));
  }

  void move_to(double time) {
    if (time <= moment_.time) return;
    moment_.time = time;
    moment_.lead = 0;
  }

  /// The next multiple of the time step, or the end time.
  double tick_after(double start) const {
    constexpr double slack = 1e-9;
    const double h = moment_.time_step;
    const double k = std::floor(start / h * (1 + 4 * DBL_EPSILON) + slack) + 1;
    const double tick = std::max(k, std::ceil(moment_.time / h - slack)) * h;
    return tick > engine_.settings.end_time() - slack * h ? engine_.settings.end_time() : std::max(tick, moment_.time);
  }

  void enqueue(Track& track) {
    queue_.push({track.course.until(), track.course.situation.cluster->index, track.version = ++versions_});
  }

  /// Extends the clusters in order of time, until one has a crossing or all are past `time`. Returns that one.
  Track* next_crossing_by(double time, double target) {
    while (!queue_.empty() && queue_.top().until <= time + window(time)) {
      const Pending pending = queue_.top();
      Track& track = tracks_[pending.cluster];
      if (track.version == pending.version && track.course.exit) return &track;
      queue_.pop();
      if (track.version != pending.version) continue;
      engine_.check_interrupt();
      count(track, &Track::solver_steps, &Limits::solver_steps, "the solver's steps have become too short");
      const double limit = track.course.situation.regime->ticks ? target : engine_.settings.end_time();
      integrator_.extend(track.course, limit + 4 * window(limit), window(pending.until));
      enqueue(track);
    }
    return nullptr;
  }

  std::optional<double> first_event_before(double stop, double target) {
    const Track* const track = next_crossing_by(stop, target);
    if (!track || track->course.until() >= (stop < target - window(target) ? HUGE_VAL : target - window(target)))
      return std::nullopt;
    return track->course.until();
  }

  void count(Track& track, std::size_t Track::*counter, std::size_t Limits::*limit, std::string_view complaint) {
    if (std::exchange(track.counted_step, moment_.step) != moment_.step) track.events = track.solver_steps = 0;
    const Limits& limits = engine_.world.limits();
    if (++(track.*counter) <= limits.*limit) return;
    const Situation& situation = track.course.situation;
    const Object& object = *situation.cluster->members[0];
    move_to(track.course.segment.length > 0 ? track.course.segment.start : situation.point.time);
    throw ObjectError(limits.exceeded(limit, complaint, object.type->span), object);
  }

  /// Runs the discrete loop for the clusters that have a crossing at this time, and for those that sample.
  void instant(double time, double target, bool tick) {
    move_to(time);
    crossed_.clear();
    while (Track* const track = next_crossing_by(time, target)) {
      queue_.pop();
      crossed_.push_back(track);
      moment_.lead = std::max(moment_.lead, track->course.until() - time);
    }
    bool conditions_changed = tick;
    for (Track* track : crossed_) {
      count(*track, &Track::events, &Limits::events, "events come too quickly to follow");
      Cluster& cluster = *track->course.situation.cluster;
      cross(*track);
      awake_.push_back(&cluster);
      conditions_changed = conditions_changed || !engine_.tracer.applies(*cluster.last_jump, cluster, Phase::Jump);
    }
    if (!conditions_changed) {  // only a kink, or a relation that decides nothing now
      loop_.check(awake_);
      conditions_changed =
          std::any_of(awake_.begin(), awake_.end(), [](const Cluster* cluster) { return !cluster->last_jump; });
    }
    if (conditions_changed) {
      while (!ticking_.empty()) recall(*awake_.emplace_back(tracks_[*ticking_.begin()].course.situation.cluster));
      if (!awake_.empty()) loop_.settle(awake_);
    }
    if (!moment_.ties.empty()) {  // the equalities hold for this instant only
      moment_.ties.clear();
      loop_.settle(awake_);
    }
    admit(awake_);
    engine_.journal.end_located_instant();
  }

  /// Wakes a cluster just past its crossing, and notes what it has crossed.
  void cross(Track& track) {
    Situation& situation = track.course.situation;
    Point point = track.course.exit_point();
    Piece& piece = track.course.piece();
    point.load_into(piece.gaps());
    point.load_into(piece.slopes());
    const std::span<const double> gaps = piece.gaps()();
    const std::span<const double> slopes = piece.slopes()();
    std::vector<Target> equalities;
    std::vector<std::pair<std::size_t, Side>> releases;
    for (std::size_t i = 0; i < piece.surfaces.size(); ++i) {
      const Surface& surface = piece.surfaces[i];
      if ((surface.sides & side_of(gaps[i])) != 0) continue;
      if (const auto release = situation.constrained ? situation.constrained->release_at(surface.key) : std::nullopt) {
        releases.push_back(*release);
        continue;
      }
      const Side side = gaps[i] != 0 ? side_of(gaps[i]) : surface.sides == Above ? Below : Above;
      const double tolerance = tolerance_.at(gaps[piece.surfaces.size() + i]);
      const double reach = std::abs(slopes[i]) * track.course.segment.length / 100;
      // The second test is exact: a gap such as x^3 moves slowly although x does not.
      if (reach > tolerance || reach >= Reading(Gauge::gap(piece, surface), point).tolerance(tolerance_)) {
        track.course.blurred.erase(surface.key);
      } else if (surface.sides != On && (surface.observed_only || track.history.count(surface.key) > 2)) {
        track.course.blurred.insert(surface.key);
      }
      if (surface.observed_only) continue;
      track.crossings.push_back({surface.key, situation.constrained ? surface.origin : &piece, side, surface.sides,
                                 surface.equality, std::abs(slopes[i])});
      // A gap that passes through infinity has not passed through zero.
      const bool at_zero =
          std::abs(gaps[i]) <= tolerance + window(point.time) * std::abs(slopes[i]) && std::abs(gaps[i]) < 1;
      if (surface.equality && surface.sides != On && at_zero) equalities.push_back({Gauge::gap(piece, surface), On});
    }
    point.time = now();
    for (const Target& equality : equalities) {
      Point exact = point;
      nudge(exact, {&equality, 1});
      if (Reading(equality.gauge, exact).value == 0) point = std::move(exact);
    }
    wake(track, std::move(point), releases);
    if (!equalities.empty()) note_ties(piece, track, situation.regime->point_of(*situation.cluster, now()));
  }

  /// Rounding may keep the two sides of an equality from ever being the same number.
  void note_ties(Piece& piece, const Track& track, const Point& point) {
    for (const Crossing& crossing : track.crossings) {
      if (!crossing.equality || crossing.came_from == On) continue;
      const Surface& surface = *piece.find(crossing.key);
      const double left = Reading({&piece, surface.left}, point).value;
      const double right = Reading({&piece, surface.right}, point).value;
      if (left != right && std::abs(left - right) < 1) moment_.ties.emplace_back(left, right);
    }
  }

  /// `releases` are constraints to let go, each with the side to leave it on.
  void wake(Track& track, Point point, std::span<const std::pair<std::size_t, Side>> releases = {}) {
    Situation& situation = track.course.situation;
    Cluster& cluster = *situation.cluster;
    if (situation.constrained) {
      situation.constrained->project(point);
      std::vector<Target> targets;
      for (std::size_t i = 0; i < situation.constrained->constraints().size(); ++i) {
        const Constraint& constraint = situation.constrained->constraints()[i];
        const auto release =
            std::find_if(releases.begin(), releases.end(), [&](const auto& r) { return r.first == i; });
        constraint.add_targets(targets, release == releases.end() ? constraint.side : release->second);
        release == releases.end() ? track.held.push_back(constraint)
                                  : engine_.journal.record({Event::Kind::Release, constraint.object, constraint.span});
      }
      nudge(point, targets);
    }
    situation.regime->reveal(point, cluster);
    engine_.check_finite(cluster, situation.regime->routine.step);
    track.x_on_waking = std::move(point.x);
    track.version = 0;
    cluster.last_reset = nullptr;
    ticking_.erase(cluster.index);
    cluster.status = Cluster::Status::Awake;
  }

  void admit(std::vector<Cluster*>& settled) {
    for (Cluster* cluster : settled) admit(*cluster);
    settled.clear();
  }

  void admit(Cluster& cluster) {
    if (tracks_.size() <= cluster.index) tracks_.resize(cluster.index + 1);
    Track& track = tracks_[cluster.index];
    if (track.cluster_serial != cluster.serial) {
      std::destroy_at(&track);
      std::construct_at(&track)->cluster_serial = cluster.serial;
    }
    Situation& situation = track.course.situation;
    Regime& regime = regimes_.of(cluster, engine_.find_step(cluster));
    if (situation.regime && situation.regime != &regime && !regime.has_states_of(*situation.regime)) {
      for (const Constraint& lost : std::exchange(track.held, {}))
        engine_.journal.record({Event::Kind::Release, lost.object, lost.span});
      for (Crossing& crossing : track.crossings) crossing.piece = nullptr;
    }
    situation = {&cluster, &regime, nullptr, regime.point_of(cluster, now())};
    situation.piece = &regime.piece_at(situation.point);
    if (!track.crossings.empty() || !track.held.empty()) constrain(track);

    integrator_.restart(track.course);
    cluster.status = Cluster::Status::Flowing;
    if (situation.regime->ticks) ticking_.insert(cluster.index);
    const auto moves = [](const Term& rate) { return !rate.is(0); };
    const Piece& piece = track.course.piece();
    if (!piece.surfaces.empty() || std::any_of(piece.rates.begin(), piece.rates.end(), moves)) enqueue(track);
  }

  void constrain(Track& track) {
    Situation& situation = track.course.situation;
    const std::vector<Crossing> crossings = std::exchange(track.crossings, {});
    const bool jumped = situation.point.x != track.x_on_waking;
    for (const auto& accumulation :
         constrainer_.constrain(situation, std::exchange(track.held, {}), crossings, jumped)) {
      // A body that merely starts at rest has not bounced.
      if (track.history.count(accumulation.crossing->key) == 0) continue;
      zeno_points_.emplace(now() + accumulation.time_left,
                           ZenoPoint{accumulation.object->shared_from_this(), accumulation.span});
    }
    if (crossings.empty()) return;
    track.history.add(now(), crossings[0], situation.point.x);
    if (const auto limit = track.history.limit(imminence / rounding * window(now()))) reach(track, *limit);
  }

  void reach(Track& track, const EventHistory::Limit& limit) {
    Situation& situation = track.course.situation;
    const Point meeting{limit.x, now(), situation.cluster->slots};
    if (constrainer_.slide_on_all(situation, meeting, limit.cycle)) return void(track.history = {});
    if (limit.time > engine_.settings.end_time() + window(limit.time)) return;

    situation.regime->reveal(meeting, *situation.cluster);
    move_to(limit.time);
    const auto [object, span] = cause_of_event(track.course);
    note_zeno_point(*object, span, "nothing in the model says what comes after it, so the run stops");
    throw ZenoStop();
  }

  void announce_zeno_points() {
    while (!zeno_points_.empty() && zeno_points_.begin()->first <= moment_.time + window(moment_.time)) {
      const ZenoPoint point = zeno_points_.extract(zeno_points_.begin()).mapped();
      if (point.object->alive)
        note_zeno_point(*point.object, point.span, "the motion goes on along the guard's surface");
    }
  }

  void note_zeno_point(const Object& object, Span statement, const std::string& sequel) {
    std::vector<double>& times = engine_.journal.zeno_times;
    if (times.empty() || times.back() != moment_.time) times.push_back(moment_.time);
    engine_.journal.record({Event::Kind::Zeno, &object, statement});
    const Span guard = guard_around(engine_.world.program(), statement);
    if (!guards_noted_.emplace(guard.source, guard.begin, sequel).second) return;
    engine_.listener.on_message({Severity::Note, guard,
                                 fmt::format("Zeno point at time {:.9g} in {}: events at `{}` accumulate", moment_.time,
                                             object.description(), excerpt(guard.text())),
                                 sequel});
  }

  Engine& engine_;
  Moment& moment_;
  DiscreteLoop& loop_;
  Tolerance tolerance_;
  Regimes regimes_;
  Integrator integrator_;
  Constrainer constrainer_;

  /// By cluster.
  std::deque<Track> tracks_;
  std::priority_queue<Pending, std::vector<Pending>, std::greater<>> queue_;
  std::uint64_t versions_ = 0;
  std::set<std::uint32_t> ticking_;
  std::vector<Track*> crossed_;
  std::vector<Cluster*> awake_;
  std::multimap<double, ZenoPoint> zeno_points_;
  std::set<std::tuple<const Source*, std::uint32_t, std::string>> guards_noted_;
};

}  // namespace

std::unique_ptr<Flows> make_located_events(Engine& engine, DiscreteLoop& loop, Method method) {
  return std::make_unique<LocatedEvents>(engine, loop, method);
}

}  // namespace saltus
