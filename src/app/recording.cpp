#include "app/recording.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "output/recorder.hpp"
#include "output/summary.hpp"

namespace saltus {

Recording::Recording(const std::string& path, const RecordingArguments& arguments, Console& console)
    : console_(console), model_(load_model(path, arguments, console)), every_(arguments.every) {
  Names names(*model_.program, model_.options);
  filter_ = VariableFilter(tidy_names(arguments.variables), names);
}

void Recording::add_trace(OutputFile& file, std::string prologue, std::string epilogue) {
  add(make_trace_writer(file, {.filter = filter_,
                               .overrides = model_.options.overrides,
                               .prologue = std::move(prologue),
                               .epilogue = std::move(epilogue),
                               .warn = [&console = console_](const Diagnostic& warning) { console.show(warning); },
                               .thinned = every_.has_value()}));
}

void Recording::warn_of_unused_patterns() const {
  for (const std::string& pattern : filter_.unused_patterns())
    console_.show({Severity::Warning, {}, "no variable fits `" + pattern + "` in --vars"});
}

ExitCode Recording::run(const std::function<void(Simulation&)>& at_end) {
  using Status = Simulation::Status;
  Recorder recorder(std::move(observers_), every_);
  recorder.show_message = [&](const Diagnostic& message) { console_.show(message); };
  recorder.show_print = [&](const std::string& line) { console_.show_line(line); };
  recorder.show_progress = [&](const Simulation& run) {
    console_.show_progress(
        fmt::format("time {:.6g} of {:.6g} ({:.0f}%)", run.time(), run.end_time(), 100 * run.time() / run.end_time()));
  };
  RunOptions options = model_.options;
  options.interrupt = &catch_interrupts();
  Simulation simulation(*model_.program, options, recorder);
  recorder.run(simulation);
  console_.clear_progress();

  const Diagnostics refutations = refutations_of(simulation);
  console_.show(refutations);
  if (simulation.status() == Status::Failed) console_.show(simulation.failure());
  if (simulation.status() == Status::Interrupted) {
    console_.show(note_at(
        {}, fmt::format("interrupted at time {}; the outputs are valid up to there", number_text(simulation.time()))));
  }
  if (simulation.status() == Status::Finished) console_.show(unused_settings_of(simulation));
  const RunOptions usual;
  const bool has_tolerance =
      options.relative_tolerance != usual.relative_tolerance || options.absolute_tolerance != usual.absolute_tolerance;
  if (has_tolerance && simulation.status() == Status::Finished && !locates_events(simulation.method())) {
    console_.show({Severity::Warning,
                   {},
                   "--rtol and --atol have no effect on fixed steps",
                   "add --method Adaptive, or shorten --time-step"});
  }
  console_.show(recorder.losses());
  at_end(simulation);

  if (simulation.status() == Status::Interrupted) return InterruptedByUser;
  if (simulation.status() == Status::Failed || !recorder.losses().empty()) return FailedDuringRun;
  if (simulation.status() == Status::Zeno) return StoppedAtZenoPoint;
  return refutations.empty() ? Finished : HypothesisFalse;
}

}  // namespace saltus
