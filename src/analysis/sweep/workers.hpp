#pragma once

#include "analysis/sweep/sweep.hpp"

namespace saltus {

/// Makes these runs on `jobs` threads. Several times a second, on the caller's thread, it gives the new rows to
/// `deliver`, by run. Once that returns false, the runs in progress are dropped.
void run_sweep(const Sweep& sweep, const std::vector<std::size_t>& runs, std::size_t jobs,
               const std::function<bool(std::map<std::size_t, Row>)>& deliver);

}  // namespace saltus
