#pragma once

#include <sched.h>

#include <algorithm>
#include <thread>

namespace saltus {

/// The cores that this process may use, which under a scheduler are fewer than the machine has.
inline std::size_t available_cores() {
#ifdef __linux__
  if (cpu_set_t allowed; ::sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return std::max(1U, std::thread::hardware_concurrency());
}

}  // namespace saltus
