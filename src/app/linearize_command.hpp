#pragma once

#include "app/exit_code.hpp"
#include "app/model_arguments.hpp"

namespace saltus {

struct LinearizeArguments : ModelArguments {
  std::string model;
  double at = 0;
  std::vector<std::string> states;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  bool trim = false;
  std::vector<std::string> poles;
  bool lqr = false;
  std::vector<double> state_weights;
  std::vector<double> input_weights;
  bool json = false;
};
ExitCode linearize_command(const LinearizeArguments& arguments, Console& console);

}  // namespace saltus
