#pragma once

#include "output/observer.hpp"
#include "output/variable_filter.hpp"

namespace saltus {

struct TraceOptions {
  VariableFilter filter{};
  /// For the values that the header gives its parameters.
  std::vector<Override> overrides{};
  /// Written before and after the trace, which puts it in a page.
  std::string prologue{};
  std::string epilogue{};
  /// Hears of scenes that cannot be drawn.
  std::function<void(const Diagnostic&)> warn = [](const Diagnostic&) {};
  /// Whether the user has chosen the spacing of frames, which overrides `simulator.continuousSkip`.
  bool thinned = false;
};

/// The frames, signals and events of a run as JSON Lines. docs/trace.md describes the format.
std::unique_ptr<Observer> make_trace_writer(OutputFile& file, TraceOptions options);

}  // namespace saltus
