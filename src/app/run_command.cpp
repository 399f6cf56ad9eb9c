#include "app/commands.hpp"
#include "app/output_files.hpp"
#include "output/csv.hpp"
#include "output/event_log.hpp"
#include "output/page.hpp"
#include "output/report.hpp"
#include "output/summary.hpp"

namespace saltus {

ExitCode run_command(const RunArguments& arguments, Console& console) {
  Recording recording(arguments.model, arguments, console);
  OutputFiles files;
  files.protect_sources(recording.program());
  OutputFile* const csv = files.open(arguments.csv);
  OutputFile* const trace = files.open(arguments.trace);
  OutputFile* const html = files.open(arguments.html);
  OutputFile* const event_log = files.open(arguments.event_log);
  OutputFile* const report = files.open(arguments.report);
  files.begin();

  if (csv) recording.add(make_csv_writer(*csv, recording.program(), recording.filter()));
  if (event_log) recording.add(make_event_log(*event_log));
  if (report) recording.add(make_report(*report, arguments.sample_steps));
  if (trace) recording.add_trace(*trace);
  if (html)
    recording.add_trace(*html, std::string(page_start()).append(trace_element_start),
                        std::string(trace_element_end).append(page_end()));
  if (!report && !arguments.sample_steps.empty())
    console.show({Severity::Warning, {}, "--sample-steps has no effect without --report"});

  return recording.run([&](Simulation& simulation) {
    const std::string summary = files.empty() ? summary_of(simulation, recording.filter()) : "";
    if (csv || trace || html || files.empty()) recording.warn_of_unused_patterns();
    try {
      print(summary);
    } catch (const Error& error) {
      console.show(error.diagnostic);
      throw Exit{FailedDuringRun};
    }
  });
}

}  // namespace saltus
