#include "app/command_line.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace saltus {
namespace {

std::string guess_for_unexpected(const CLI::App& app) {
  const std::vector<CLI::App*> chosen = app.get_subcommands();
  const CLI::App& command = chosen.empty() ? app : *chosen[0];
  std::vector<std::string> known;
  for (const CLI::App* other : command.get_subcommands({})) known.push_back(other->get_name());
  for (const CLI::Option* option : command.get_options()) known.push_back(option->get_name());
  for (const std::string& word : app.remaining(true)) {
    if (chosen.empty() && word.ends_with(".acm")) return fmt::format("did you mean `saltus run {}`?", word);
    if (std::string guess = did_you_mean(word.substr(0, word.find('=')), known); !guess.empty()) return guess;
  }
  return fmt::format("see `saltus {}--help`", chosen.empty() ? "" : command.get_name() + ' ');
}

}  // namespace

CommandLine::CommandLine() : app_("Saltus simulates hybrid systems written in the Acumen language.", "saltus") {
  app_.set_version_flag("--version", "saltus " SALTUS_VERSION);
  app_.require_subcommand(0, 1);
  app_.footer("`saltus COMMAND --help` lists a command's options, with examples.");
  app_.get_formatter()->column_width(32);
}

int CommandLine::run(int count, char** words) {
  try {
    app_.parse(count, words);
    if (!app_.get_subcommands().empty()) return exit_code_;
    console_.show_line(app_.help());
  } catch (const CLI::Success& request) {
    return app_.exit(request);
  } catch (const CLI::ParseError& error) {
    console_.show(Error(error.what(), guess_for_unexpected(app_)).diagnostic);
  } catch (const Error& error) {
    console_.show(error.diagnostic);
  } catch (const std::bad_alloc&) {
    console_.show(Error("there is not enough memory").diagnostic);
  } catch (const Exit& exit) {
    return exit.code;
  }
  return Rejected;
}

CLI::Validator positive_number(bool or_zero) {
  const auto check = [or_zero](const std::string& text) {
    const std::optional<double> number = parse_number(text);
    const bool fits = number && std::isfinite(*number) && (*number > 0 || (or_zero && *number == 0));
    return fits ? "" : fmt::format("`{}` is not a number {}", text, or_zero ? "from 0 up" : "above 0");
  };
  return {check, ""};
}

CLI::Validator whole_number() {
  const auto check = [](std::string& text) {
    const bool fits = !text.empty() && text.size() < 20 && text.find_first_not_of("0123456789") == std::string::npos;
    if (fits) text.erase(0, std::min(text.find_first_not_of('0'), text.size() - 1));  // or it would be read as octal
    return fits ? "" : fmt::format("`{}` is not a whole number from 0 up", text);
  };
  return {check, ""};
}

void add_load_options(CLI::App& command, LoadArguments& arguments) {
  const std::string group = "Reading the model";
  command
      .add_option("--semantics", arguments.semantics,
                  "By default #semantics, else 2013 for classes and 2015 for models")
      ->check(CLI::IsMember({2013, 2014, 2015}).description(""))
      ->type_name("2013|2014|2015")
      ->group(group);
  command.add_option("--limit", arguments.limits, "Change a limit that a message has named")
      ->type_name("NAME=N")
      ->allow_extra_args(false)
      ->group(group);
  command.add_flag("--stdin", arguments.from_standard_input, "Take the model's text from standard input")->group(group);
  command.add_option("--root", arguments.root, "Read no file outside this folder")->type_name("FOLDER")->group(group);
}

void add_model_options(CLI::App& command, ModelArguments& arguments) {
  RunOptions& run = arguments.run;
  const auto add = [&](const std::string& name, auto& target, const std::string& type, const std::string& meaning) {
    return command.add_option(name, target, meaning)->type_name(type)->group("Running it");
  };
  const auto once = [&](const std::string& name, auto& target, const std::string& type, const std::string& meaning) {
    return add(name, target, type, meaning)->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  };
  add("--set", arguments.settings, "NAME=VALUE", "Replace an initial value or a creation argument")
      ->allow_extra_args(false);
  once("--end-time", run.end_time, "T", "Stop at this time, whatever the model says")->check(positive_number(true));
  once("--time-step", run.time_step, "H", "Use this step, whatever the model says")->check(positive_number());
  once("--method", arguments.method, "M", "RungeKutta, EulerForward, EulerCromer, Taylor, Adaptive or Stiff");
  once("--rtol", run.relative_tolerance, "X", "Relative tolerance of Adaptive and Stiff (1e-8)")
      ->check(positive_number());
  once("--atol", run.absolute_tolerance, "X", "Absolute tolerance of Adaptive and Stiff (1e-10)")
      ->check(positive_number());
  once("--seed", run.seed, "N", "The same seed gives the same run (0)")->transform(whole_number());
  add_load_options(command, arguments);
}

}  // namespace saltus
