#include "simulate/located/regime.hpp"

#include "simulate/located/freezer.hpp"
#include "tape/rewriter.hpp"

namespace saltus {
namespace {

constexpr int most_pieces_tried = 48;

/// Each slot as a function of a point: a state, the time, a definition, or what the slot holds.
class SlotTerms {
 public:
  SlotTerms(const Trace& step, const Point& point, Graph& graph, Rewriter::Operation operation = {})
      : step_(step),
        point_(point),
        graph_(graph),
        definitions_(
            *step.graph, [this](std::uint32_t slot) { return held(slot); }, std::move(operation)) {
    for (std::uint32_t i = 0; i < point.x.size(); ++i) definitions_.bind(step.states[i].term.node, state(i));
  }

  Term state(std::uint32_t i) { return graph_.input(i, point_.x[i], true); }
  /// For the step's own terms.
  Rewriter& definitions() { return definitions_; }

  Term operator()(std::uint32_t slot) {
    const auto write = std::ranges::lower_bound(step_.writes, slot, {}, &Trace::Write::slot);
    return write != step_.writes.end() && write->slot == slot ? definitions_(write->term) : held(slot);
  }

 private:
  Term held(std::uint32_t slot) {
    const std::size_t n = point_.x.size();
    return slot == time_slot ? graph_.input(n, point_.time, true) : graph_.input(n + 1 + slot, point_.slots[slot]);
  }

  const Trace& step_;
  const Point& point_;
  Graph& graph_;
  Rewriter definitions_;
};

}  // namespace

Regime::Regime(const Routine& of, std::size_t& weight) : routine(of), weight_(weight) {
  const Trace& step = *routine.step;
  const Trace& jump = *routine.quiet_jump;
  if (step.next_layout->slots != step.layout->slots) {
    throw Error(jump.assignments.empty() ? Span() : jump.assignments[0].statement->span,
                "an assignment and an equation give one field different sizes");
  }
  const std::vector<double> zeros(step.layout->slots);
  const Point anywhere{std::vector<double>(step.states.size()), 0, zeros};
  Graph graph;
  SlotTerms now(step, anywhere, graph);
  reveal_ = TapeFunction(graph, step.states.size() + 1 + zeros.size(), now.definitions()(step.write_terms()));

  Rewriter assigned(*jump.graph, std::ref(now));
  ticks = !step.repeatable || !jump.repeatable ||
          std::any_of(jump.writes.begin(), jump.writes.end(), [&](const Trace::Write& write) {
            if (!write.assigned) return false;
            const Term stays = apply(Op::Same, assigned(write.term), now(write.slot));
            return stays.flows() || stays.is(0);
          });
  weight_ += graph.size() + 64;
}

Point Regime::point_of(const Cluster& cluster, double time) const {
  Point point{{}, time, cluster.slots};
  point.x.reserve(routine.step->states.size());
  for (const Trace::State& state : routine.step->states) point.x.push_back(cluster.slots[state.slot]);
  return point;
}

void Regime::reveal(const Point& point, Cluster& cluster) {
  point.load_into(reveal_);
  const std::span<const double> values = reveal_();
  for (std::size_t i = 0; i < values.size(); ++i) cluster.slots[routine.step->writes[i].slot] = values[i];
  cluster.layout = routine.step->next_layout;
}

bool Regime::has_states_of(const Regime& other) const {
  return routine.step->layout->first_display_slot == other.routine.step->layout->first_display_slot &&
         std::ranges::equal(routine.step->states, other.routine.step->states, {}, &Trace::State::slot,
                            &Trace::State::slot);
}

bool Regime::only_samples_since(const Regime& earlier, std::span<const double> before,
                                std::span<const double> now) const {
  const Trace& jump = *routine.quiet_jump;
  const Trace& earlier_jump = *earlier.routine.quiet_jump;
  const auto statement = [](const Trace::Act& act) { return std::pair(act.member, act.statement); };
  if (!has_states_of(earlier) ||
      !std::ranges::equal(jump.assignments, earlier_jump.assignments, {}, statement, statement))
    return false;
  const auto writes = [](const Trace& trace, std::uint32_t slot) {
    return std::ranges::binary_search(trace.writes, slot, {}, &Trace::Write::slot);
  };
  for (std::uint32_t slot = first_field_slot; slot < jump.layout->first_display_slot; ++slot) {
    if (compute(Op::Same, before[slot], now[slot]) == 0 && !writes(jump, slot) && !writes(earlier_jump, slot))
      return false;
  }
  return true;
}

Piece& Regime::piece_at(const Point& point) {
  Piece** link = &first_piece_;
  for (int tried = 0; *link && tried < most_pieces_tried; ++tried) {
    Piece& piece = **link;
    point.load_into(piece.gaps());
    const std::span<const double> gaps = piece.gaps()();
    std::size_t i = 0;
    while (i < piece.surfaces.size() && (piece.surfaces[i].sides & side_of(gaps[i])) != 0) ++i;
    if (i == piece.surfaces.size()) return piece;
    link = &piece.alternatives[i];
  }
  return *(*link = &add_piece(point));
}

Piece& Regime::add_piece(const Point& point) {
  Piece& piece = pieces_.emplace_back(point.x.size(), point.slots.size());
  Freezer freezer(piece);
  SlotTerms now(*routine.step, point, piece.graph, std::ref(freezer));
  std::vector<Term> rates;
  for (const Trace::State& state : routine.step->states) rates.push_back(state.rate);
  piece.rates = now.definitions()(rates);
  piece.rates_key = freezer.key_of(piece.rates);
  const auto freeze_guards = [&](const Trace& trace) {
    Rewriter(*trace.graph, std::ref(now), std::ref(freezer)).guards();
  };
  freezer.allow_corners();
  freeze_guards(*routine.quiet_jump);
  freeze_guards(*routine.step);
  const std::size_t deciding = piece.surfaces.size();
  if (routine.check) freeze_guards(*routine.check);
  for (Surface& surface : std::span(piece.surfaces).subspan(deciding)) surface.observed_only = true;
  piece.alternatives.resize(piece.surfaces.size());
  weight_ += 2 * piece.graph.size() + 64;
  return piece;
}

std::unique_ptr<Piece> Regime::reset_at(const Point& point, std::span<const Trace* const> jumps) const {
  auto piece = std::make_unique<Piece>(point.x.size(), point.slots.size());
  Freezer freezer(*piece);
  SlotTerms now(*routine.step, point, piece->graph, std::ref(freezer));

  // Each iteration reads what the one before has written. Only what matters for the states is followed.
  std::deque<Rewriter> iterations;
  Rewriter::Inputs latest = std::ref(now);
  for (const Trace* jump : jumps) {
    Rewriter& iteration = iterations.emplace_back(*jump->graph, latest, std::ref(freezer));
    iteration.guards();
    latest = [&iteration, jump, earlier = latest](std::uint32_t slot) {
      const auto write = std::ranges::lower_bound(jump->writes, slot, {}, &Trace::Write::slot);
      return write != jump->writes.end() && write->slot == slot ? iteration(write->term) : earlier(slot);
    };
  }
  for (std::uint32_t i = 0; i < point.x.size(); ++i) {
    const Term after = latest(routine.step->states[i].slot);
    piece->rates.push_back(identical(after, now.state(i)) ? Term(0) : after - now.state(i));
  }
  return piece;
}

}  // namespace saltus
