#pragma once

// CLI11 is slow to compile, so only the files that declare options include this.

#include <CLI/CLI.hpp>

#include "app/exit_code.hpp"
#include "app/model_arguments.hpp"

namespace saltus {

/// The commands of the program, each with its options and the function that carries it out.
class CommandLine {
 public:
  CommandLine();

  /// `declare(command, arguments)` adds the options, and `action(arguments, console)` gives the exit code.
  template <class Arguments, class Declare, class Action>
  void add(const std::string& name, const std::string& purpose, const std::string& examples, Declare declare,
           Action action) {
    auto arguments = std::make_shared<Arguments>();
    CLI::App& command = *app_.add_subcommand(name, purpose);
    command.footer("Examples:\n" + examples);
    declare(command, *arguments);
    command.callback([this, arguments, action] { exit_code_ = action(*arguments, console_); });
  }

  int run(int count, char** words);

 private:
  CLI::App app_;
  Console console_;
  ExitCode exit_code_ = Finished;
};

void add_load_options(CLI::App& command, LoadArguments& arguments);
/// Includes the load options.
void add_model_options(CLI::App& command, ModelArguments& arguments);
/// A finite number above zero, or from zero up.
CLI::Validator positive_number(bool or_zero = false);
CLI::Validator whole_number();

}  // namespace saltus
