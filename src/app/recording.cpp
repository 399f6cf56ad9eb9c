#include "app/recording.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "output/recorder.hpp"
#include "output/summary.hpp"

namespace saltus {

ExitCode record_run(const LoadedModel& model, std::vector<std::unique_ptr<Observer>> observers,
                    std::optional<double> every, Console& console, const std::function<void(Simulation&)>& at_end) {
  using Status = Simulation::Status;
  Recorder recorder(std::move(observers), every);
  recorder.show_message = [&](const Diagnostic& message) { console.show(message); };
  recorder.show_print = [&](const std::string& line) { console.show_line(line); };
  recorder.show_progress = [&](const Simulation& run) {
    console.show_progress(
        fmt::format("time {:.6g} of {:.6g} ({:.0f}%)", run.time(), run.end_time(), 100 * run.time() / run.end_time()));
  };
  RunOptions options = model.options;
  options.interrupt = &catch_interrupts();
  Simulation simulation(*model.program, options, recorder);
  recorder.run(simulation);
  console.clear_progress();

  const Diagnostics refutations = refutations_of(simulation);
  console.show(refutations);
  if (simulation.status() == Status::Failed) console.show(simulation.failure());
  if (simulation.status() == Status::Interrupted) {
    console.show(note_at(
        {}, fmt::format("interrupted at time {}; the outputs are valid up to there", number_text(simulation.time()))));
  }
  for (const Override* unused :
       simulation.status() == Status::Finished ? simulation.unused_overrides() : std::vector<const Override*>()) {
    console.show({Severity::Warning,
                  {},
                  fmt::format("--set {} had no effect: no such object was created", unused->target.name())});
  }
  console.show(recorder.losses());
  if (at_end) at_end(simulation);

  if (simulation.status() == Status::Interrupted) return InterruptedByUser;
  if (simulation.status() == Status::Failed || !recorder.losses().empty()) return FailedDuringRun;
  if (simulation.status() == Status::Zeno) return StoppedAtZenoPoint;
  return refutations.empty() ? Finished : HypothesisFalse;
}

}  // namespace saltus
