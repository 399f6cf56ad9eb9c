#pragma once

#include "app/exit_code.hpp"
#include "app/model_arguments.hpp"
#include "output/observer.hpp"

namespace saltus {

/// Runs a model to its end with these observers, shows its messages and progress, and gives the exit code.
/// `at_end` may look at the finished simulation.
ExitCode record_run(const LoadedModel& model, std::vector<std::unique_ptr<Observer>> observers,
                    std::optional<double> every, Console& console, const std::function<void(Simulation&)>& at_end = {});

}  // namespace saltus
