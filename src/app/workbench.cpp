#include "app/workbench.hpp"

#include "app/linearize_command.hpp"
#include "app/sweep_command.hpp"
#include "app/test_command.hpp"

namespace saltus {
namespace {

/// An option that takes a list with commas, and may be repeated.
template <class Item>
CLI::Option* add_list(CLI::App& command, const std::string& name, std::vector<Item>& items, const std::string& type,
                      const std::string& meaning) {
  return command.add_option(name, items, meaning)->type_name(type)->delimiter(',')->allow_extra_args(false);
}

void add_jobs(CLI::App& command, std::optional<std::size_t>& jobs) {
  command.add_option("--jobs", jobs, "How many to run at once; by default one for each core")
      ->type_name("N")
      ->transform(whole_number())
      ->check(CLI::Range(1, 4096).description(""));
}

void add_linearize(CommandLine& line) {
  const auto declare = [](CLI::App& command, LinearizeArguments& arguments) {
    command.add_option("MODEL", arguments.model, "The model's file")->required()->type_name("");
    command.add_option("--at", arguments.at, "Run to this time first (0)")
        ->type_name("T")
        ->check(positive_number(true));
    add_list(command, "--states", arguments.states, "A,B", "By default all that flows, except clocks");
    add_list(command, "--input", arguments.inputs, "NAME", "Cut whatever drives this variable, and make it an input");
    add_list(command, "--output", arguments.outputs, "NAME", "What is measured; by default the states");
    command.add_flag("--trim", arguments.trim, "Move to an equilibrium nearby first");
    CLI::Option* place = add_list(command, "--place", arguments.poles, "P1,P2", "Find gains that give these poles");
    CLI::Option* lqr = command.add_flag("--lqr", arguments.lqr, "Find the optimal gains")->excludes(place);
    add_list(command, "-Q,--state-weights", arguments.state_weights, "Q1,Q2", "The diagonal of Q (1)")
        ->check(positive_number(true))
        ->needs(lqr);
    add_list(command, "-R,--input-weights", arguments.input_weights, "R1,R2", "The diagonal of R (1)")
        ->check(positive_number())
        ->needs(lqr);
    command.add_flag("--json", arguments.json, "Print JSON");
    add_model_options(command, arguments);
  };
  line.add<LinearizeArguments>("linearize", "Find the linear model and its poles, and design gains",
                               "  saltus linearize pendulum.acm --trim\n"
                               "  saltus linearize pendulum.acm --input torque --place=-4+3i,-4-3i\n"
                               "  saltus linearize cart_pole.acm --trim --input force --lqr -Q 1,1,10,1 -R 0.1",
                               declare, linearize_command);
}

void add_sweep_outputs(CLI::App& command, SweepOutputs& outputs) {
  const std::string group = "Outputs (a FILE of - is standard output; with none, a table is printed)";
  command.add_option("--csv", outputs.csv, "A row for each run")->type_name("FILE")->group(group);
  command.add_option("--html", outputs.html, "One offline page of curves or heat maps")
      ->type_name("FILE")
      ->group(group);
}

void add_sweep(CommandLine& line) {
  const auto declare = [](CLI::App& command, SweepArguments& arguments) {
    command.add_option("MODEL", arguments.model, "The model's file")->required()->type_name("");
    command.add_option("--vary", arguments.varied, "LO:STEP:HI or A,B,C; several make a grid")
        ->type_name("NAME=VALUES")
        ->allow_extra_args(false);
    command.add_option("--seeds", arguments.seeds, "Run each point with this many seeds, from --seed up")
        ->type_name("N")
        ->transform(whole_number())
        ->check(positive_number());
    command.add_option("--measure", arguments.measures, "Under final, min, max, mean, rms, integral or settling")
        ->type_name("EXPRESSION")
        ->allow_extra_args(false);
    add_jobs(command, arguments.jobs);
    command.add_option("--time-limit", arguments.time_limit, "For each run; by default none")
        ->type_name("SECONDS")
        ->check(positive_number());
    command.add_option("--shard", arguments.shard, "Only part I of N, from 0; by default as a Slurm job array says")
        ->type_name("I/N");
    command.add_flag("--fresh", arguments.fresh, "Do not resume from the rows in the CSV");
    add_sweep_outputs(command, arguments);
    add_model_options(command, arguments);
  };
  line.add<SweepArguments>(
      "sweep", "Run a model over a grid of values or seeds, and measure each run",
      "  saltus sweep pendulum.acm --vary kp=0:2:40 --vary kd=0:0.5:8 --measure 'max(abs(angle))' --html map.html\n"
      "  saltus sweep queue.acm --seeds 100 --measure 'mean(waiting)' --csv runs.csv",
      declare, sweep_command);
}

void add_merge(CommandLine& line) {
  const auto declare = [](CLI::App& command, MergeArguments& arguments) {
    command.add_option("FILE", arguments.files, "The CSV file of each shard")->required()->type_name("");
    add_sweep_outputs(command, arguments);
  };
  line.add<MergeArguments>("merge", "Join the shards of a sweep, and check that none is missing",
                           "  saltus merge shards/*.csv --csv all.csv --html map.html", declare, merge_command);
}

void add_test(CommandLine& line) {
  const auto declare = [](CLI::App& command, TestArguments& arguments) {
    command.add_option("FILE", arguments.files, "The models")->required()->type_name("");
    command.add_option("--hypotheses", arguments.hypotheses_file, "Add this file's hypotheses to each model")
        ->type_name("FILE")
        ->check(CLI::Validator(CLI::ExistingPath).description(""));
    command.add_option("--time-limit", arguments.time_limit, "For each model (30)")
        ->type_name("SECONDS")
        ->check(positive_number());
    add_jobs(command, arguments.jobs);
    command.add_option("--csv", arguments.csv, "A row for each model; - is standard output")->type_name("FILE");
    command.add_option("--junit", arguments.junit, "JUnit XML; - is standard output")->type_name("FILE");
    add_model_options(command, arguments);
  };
  line.add<TestArguments>("test", "Run many models and report which keep their hypotheses",
                          "  saltus test lab1/*.acm\n"
                          "  saltus test lab1/*.acm --hypotheses marking.acm --end-time 10 --csv marks.csv",
                          declare, test_command);
}

}  // namespace

void add_workbench(CommandLine& line) {
  for (const auto add : {add_linearize, add_sweep, add_merge, add_test}) add(line);
}

}  // namespace saltus
