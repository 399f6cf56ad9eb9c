#pragma once

#include "output/observer.hpp"

namespace saltus {

/// One JSON document: how the run ended, its last state, the states after these numbers of steps, and its hypotheses.
std::unique_ptr<Observer> make_report(OutputFile& file, std::vector<std::uint64_t> sample_steps);

/// The results in the order of their objects' ids, and then of their names.
std::vector<const HypothesisResult*> sorted_hypotheses(const Journal& journal);

}  // namespace saltus
