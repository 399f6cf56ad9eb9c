#pragma once

#include "app/exit_code.hpp"
#include "app/model_arguments.hpp"

namespace saltus {

struct RunArguments : ModelArguments {
  std::string model;
  // Files, of which "-" is standard output.
  std::string csv;
  std::string trace;
  std::string html;
  std::string event_log;
  std::string report;

  std::vector<std::string> variables;
  std::optional<double> every;
  std::vector<std::uint64_t> sample_steps;
};
ExitCode run_command(const RunArguments& arguments, Console& console);

struct CheckArguments : LoadArguments {
  std::vector<std::string> models;
  bool library = false;
  bool json = false;
};
ExitCode check_command(const CheckArguments& arguments);

struct ViewArguments : ModelArguments {
  std::vector<std::string> files;
  std::string page;
  std::optional<double> every;
  bool no_open = false;
};
ExitCode view_command(const ViewArguments& arguments, Console& console);

}  // namespace saltus
