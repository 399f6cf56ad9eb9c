#pragma once

#include "app/exit_code.hpp"
#include "app/model_arguments.hpp"
#include "output/trace_writer.hpp"

namespace saltus {

/// The options that say how much of a run to keep.
struct RecordingArguments : ModelArguments {
  std::vector<std::string> variables;
  std::optional<double> every;
};

/// One run of a model, with the observers that write its outputs.
class Recording {
 public:
  /// Loads the model. Throws as `load_model` does, and an Error for a name in `--vars` that it lacks.
  Recording(const std::string& path, const RecordingArguments& arguments, Console& console);

  const Program& program() const { return *model_.program; }
  const VariableFilter& filter() const { return filter_; }

  void add(std::unique_ptr<Observer> observer) { observers_.push_back(std::move(observer)); }
  /// The texts go before and after it, which can put it in a page.
  void add_trace(OutputFile& file, std::string prologue = "", std::string epilogue = "");

  /// Runs to the end, shows the messages and the progress, and gives the exit code. `at_end` may look at the finished
  /// simulation.
  ExitCode run(const std::function<void(Simulation&)>& at_end);
  void warn_of_unused_patterns() const;

 private:
  Console& console_;
  LoadedModel model_;
  VariableFilter filter_;
  std::optional<double> every_;
  std::vector<std::unique_ptr<Observer>> observers_;
};

}  // namespace saltus
