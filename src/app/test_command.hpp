#pragma once

#include "app/exit_code.hpp"
#include "app/model_arguments.hpp"

namespace saltus {

struct TestArguments : ModelArguments {
  std::vector<std::string> files;
  std::string hypotheses_file;
  double time_limit = 30;
  std::optional<std::size_t> jobs;
  std::string csv;
  std::string junit;
};
ExitCode test_command(const TestArguments& arguments, Console& console);

}  // namespace saltus
