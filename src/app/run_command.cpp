#include "app/commands.hpp"
#include "app/output_files.hpp"
#include "app/recording.hpp"
#include "output/csv.hpp"
#include "output/event_log.hpp"
#include "output/page.hpp"
#include "output/report.hpp"
#include "output/summary.hpp"
#include "output/trace_writer.hpp"

namespace saltus {

ExitCode run_command(const RunArguments& arguments, Console& console) {
  const LoadedModel model = load_model(arguments.model, arguments, console);
  Names names(*model.program, model.options);
  std::vector<std::string> patterns;
  for (const std::string& pattern : arguments.variables) patterns.push_back(tidy_name(pattern));
  const VariableFilter filter(patterns, names);

  OutputFiles files;
  files.protect_sources(*model.program);
  OutputFile* const csv = files.open(arguments.csv);
  OutputFile* const trace = files.open(arguments.trace);
  OutputFile* const html = files.open(arguments.html);
  OutputFile* const event_log = files.open(arguments.event_log);
  OutputFile* const report = files.open(arguments.report);
  files.begin();

  std::vector<std::unique_ptr<Observer>> observers;
  TraceOptions trace_options{.filter = filter,
                             .overrides = model.options.overrides,
                             .warn = [&](const Diagnostic& warning) { console.show(warning); }};
  trace_options.thinned = arguments.every.has_value();
  if (csv) observers.push_back(make_csv_writer(*csv, *model.program, filter));
  if (event_log) observers.push_back(make_event_log(*event_log));
  if (report) observers.push_back(make_report(*report, arguments.sample_steps));
  if (trace) observers.push_back(make_trace_writer(*trace, trace_options));
  if (html) {
    trace_options.prologue.append(page_start()).append(trace_element_start);
    trace_options.epilogue.append(trace_element_end).append(page_end());
    observers.push_back(make_trace_writer(*html, trace_options));
  }
  return record_run(model, std::move(observers), arguments.every, console, [&](Simulation& simulation) {
    const std::string summary = files.empty() ? summary_of(simulation, filter) : "";
    for (const std::string& pattern : filter.unused_patterns()) {
      if (csv || trace || html || files.empty())
        console.show({Severity::Warning, {}, "no variable fits `" + pattern + "` in --vars"});
    }
    try {
      print(summary);
    } catch (const Error& error) {
      console.show(error.diagnostic);
      throw Exit{FailedDuringRun};
    }
  });
}

}  // namespace saltus
