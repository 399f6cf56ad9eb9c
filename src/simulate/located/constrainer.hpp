#pragma once

#include "simulate/located/situation.hpp"

namespace saltus {

/// Decides, after an instant, which surfaces a cluster's motion keeps to. It asks the model itself what happens just
/// across each one, so it needs no pattern for balls or for friction.
class Constrainer {
 public:
  Constrainer(Engine& engine, Prober prober, Tolerance tolerance)
      : engine_(engine), prober_(prober), tolerance_(tolerance) {}

  /// Jumps that accumulate on a contact that has just been found.
  struct Accumulation {
    const Crossing* crossing;
    double time_left;
    Object* object;
    Span span;
  };

  /// Keeps those of `held` that still hold and adds any of the crossed surfaces that do. `jumped` says whether the
  /// states were reset at this instant. It logs what changes, and may move the situation by about the tolerance.
  std::vector<Accumulation> constrain(Situation& situation, std::vector<Constraint> held,
                                      std::span<const Crossing> crossings, bool jumped);
  /// For switches that accumulate where several surfaces meet: tries to slide on all of them from this point.
  bool slide_on_all(Situation& situation, const Point& meeting, std::span<const Crossing> crossings);

 private:
  struct Attempt {
    std::unique_ptr<ConstrainedFlow> flow{};
    std::optional<Probe> here{};
    /// Otherwise a constraint that does not hold, and the side to which the motion leaves it.
    std::size_t failed = 0;
    Side leaves_to = On;
  };

  Attempt attempt(const Situation& situation, const Point& point, std::vector<Constraint> constraints);
  std::optional<ConstrainedFlow::Beyond> look_beyond(const Situation& situation, Point point,
                                                     std::vector<Constraint>& constraints, std::size_t index);
  void keep_valid(Situation& situation, std::vector<Constraint>& held);
  std::vector<Constraint> candidates_for(const Situation& situation, const Crossing& crossing, bool jumped,
                                         bool unsure);
  bool stick_on_zero_branch(Situation& situation, const Crossing& crossing);
  void adopt(Situation& situation, Probe probe);
  void adopt(Situation& situation, Attempt&& attempt);
  void log(Event::Kind kind, const Constraint& constraint);

  Engine& engine_;
  Prober prober_;
  Tolerance tolerance_;
};

}  // namespace saltus
