#pragma once

#include "analysis/variables.hpp"
#include "simulate/simulation.hpp"

namespace saltus {

/// Names as a user gives them.
struct Ports {
  /// By default all that flows, except clocks. A state that is left out keeps its value.
  std::vector<std::string> states{};
  std::vector<std::string> inputs{};
  /// By default the states.
  std::vector<std::string> outputs{};
};

/// The matrices are dense, and the work grows with the cube of this.
inline constexpr std::size_t most_states = 600;

/// x' = f(x, u) and y = g(x, u), in the modes that are active at one moment of a run.
struct Dynamics {
  std::vector<Place> states{};
  std::vector<Place> inputs{};
  std::vector<Place> outputs{};
  /// For each input, the statement that has been cut from it and the object that runs it; null if there is none.
  std::vector<Act> drivers{};

  /// Its inputs are the states and then the inputs, and its guards say where the modes hold.
  std::unique_ptr<Graph> graph = std::make_unique<Graph>();
  std::vector<double> point{};
  std::vector<Term> rates{};
  std::vector<Term> readings{};
  /// How statements that are not differential equations have been read.
  Diagnostics notes{};
};

/// Reads equations as `Adaptive` does. An assignment that stays active at a fixed point runs after every step, so it
/// is read as an equation too. The objects serve as scratch space: the run cannot go on afterwards. Throws an Error.
Dynamics record_dynamics(Simulation& simulation, Names& names, const Ports& ports);

}  // namespace saltus
