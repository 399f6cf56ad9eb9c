#include <csignal>

#include "app/command_line.hpp"
#include "app/commands.hpp"
#include "app/workbench.hpp"
#include "output/dot.hpp"
#include "studio/studio.hpp"

namespace saltus {
namespace {

void add_run(CommandLine& line) {
  const auto declare = [](CLI::App& command, RunArguments& arguments) {
    command.add_option("MODEL", arguments.model, "The model's file")->required()->type_name("");
    add_model_options(command, arguments);
    const auto output = [&](const std::string& name, auto& target, const std::string& type,
                            const std::string& meaning) {
      return command.add_option(name, target, meaning)
          ->type_name(type)
          ->group("Outputs (a FILE of - is standard output)");
    };
    output("--csv", arguments.csv, "FILE", "A table with a column for each scalar");
    output("--html", arguments.html, "FILE", "One offline page that plays the run back");
    output("--trace", arguments.trace, "FILE", "Frames, signals and events for the viewer");
    output("--event-log", arguments.event_log, "FILE", "Each jump, birth and switch, as JSON Lines");
    output("--report", arguments.report, "FILE", "The final state and the hypotheses, as JSON");
    output("--vars", arguments.variables, "PATTERNS", "Only these variables; * stands for any text")
        ->delimiter(',')
        ->allow_extra_args(false);
    output("--every", arguments.every, "DT", "One row or frame in this much time")->check(positive_number());
    output("--sample-steps", arguments.sample_steps, "K1,K2", "Also report the state after these numbers of steps")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->transform(whole_number());
  };
  line.add<RunArguments>("run", "Simulate a model",
                         "  saltus run ball.acm\n"
                         "  saltus run ball.acm --method Adaptive --html ball.html\n"
                         "  saltus run pendulum.acm --set angle=0.3 --csv - --vars angle --every 0.1",
                         declare, run_command);
}

void add_check(CommandLine& line) {
  const auto declare = [](CLI::App& command, CheckArguments& arguments) {
    command.add_option("MODEL", arguments.models, "The models' files")->required()->type_name("");
    command.add_flag("--json", arguments.json, "Print the messages as JSON, for editors");
    command.add_flag("--library", arguments.library, "Accept files that have no Main");
    add_load_options(command, arguments);
  };
  line.add<CheckArguments>("check", "Report errors and warnings without running", "  saltus check lab1/*.acm", declare,
                           [](const CheckArguments& arguments, Console&) { return check_command(arguments); });
}

void add_view(CommandLine& line) {
  const auto declare = [](CLI::App& command, ViewArguments& arguments) {
    command.add_option("FILE", arguments.files, "Traces or models; several are overlaid")->required()->type_name("");
    command.add_option("--html", arguments.page, "Keep the page here, and not among the temporary files")
        ->type_name("FILE");
    command.add_option("--every", arguments.every, "One frame in this much time")
        ->type_name("DT")
        ->check(positive_number());
    command.add_flag("--no-open", arguments.no_open, "Only print where the page is");
    add_model_options(command, arguments);
  };
  line.add<ViewArguments>("view", "Play runs back in the browser",
                          "  saltus view ball.acm\n  saltus view fixed.jsonl located.jsonl", declare, view_command);
}

void add_studio(CommandLine& line) {
  const auto declare = [](CLI::App& command, StudioOptions& options) {
    command.add_option("FOLDER_OR_MODEL", options.target, "What to edit; by default this folder")->type_name("");
    command.add_option("--port", options.port, "The port on 127.0.0.1; by default any free one")
        ->type_name("N")
        ->check(CLI::Range(0, 65535).description(""));
    command.add_flag_callback(
        "--no-open", [&options] { options.open = false; }, "Only print the address");
  };
  line.add<StudioOptions>(
      "studio", "Edit, run and view models in the browser",
      "  saltus studio\n  saltus studio lab1/ball.acm --port 8080", declare,
      [](const StudioOptions& options, Console&) { return static_cast<ExitCode>(serve_studio(options)); });
}

void add_graph(CommandLine& line) {
  const auto declare = [](CLI::App& command, RunArguments& arguments) {
    command.add_option("MODEL", arguments.model, "The model's file")->required()->type_name("");
    add_load_options(command, arguments);
  };
  const auto action = [](const RunArguments& arguments, Console& console) {
    print(modes_as_dot(*load_model(arguments.model, arguments, console).program));
    return Finished;
  };
  line.add<RunArguments>("graph", "Print each class's mode diagram for Graphviz",
                         "  saltus graph thermostat.acm | dot -Tsvg > modes.svg", declare, action);
}

}  // namespace
}  // namespace saltus

int main(int count, char** words) {
  // A closed pipe or a full quota then fails the write, which is reported.
  for (const int signal : {SIGPIPE, SIGXFSZ}) std::signal(signal, SIG_IGN);
  saltus::CommandLine line;
  for (const auto add : {saltus::add_run, saltus::add_check, saltus::add_view, saltus::add_studio, saltus::add_graph})
    add(line);
  saltus::add_workbench(line);
  return line.run(count, words);
}
