#pragma once

#include "analysis/linear/linear_model.hpp"

namespace saltus {

/// u = u0 - K (x - x0) for one input, as a statement of the model.
struct ControlLaw {
  std::string equation;
  /// Where it belongs, in words.
  std::string where;
};

std::vector<ControlLaw> control_laws(const Dynamics& dynamics, const LinearModel& model, const Matrix& k);

}  // namespace saltus
