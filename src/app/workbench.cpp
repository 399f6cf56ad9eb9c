#include "app/workbench.hpp"

#include "app/linearize_command.hpp"

namespace saltus {
namespace {

/// An option that takes a list with commas, and may be repeated.
template <class Item>
CLI::Option* add_list(CLI::App& command, const std::string& name, std::vector<Item>& items, const std::string& type,
                      const std::string& meaning) {
  return command.add_option(name, items, meaning)->type_name(type)->delimiter(',')->allow_extra_args(false);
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

}  // namespace

void add_workbench(CommandLine& line) { add_linearize(line); }

}  // namespace saltus
