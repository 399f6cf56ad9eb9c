#pragma once

#include "app/exit_code.hpp"
#include "app/model_arguments.hpp"

namespace saltus {

/// Files, of which "-" is standard output.
struct SweepOutputs {
  std::string csv;
  std::string html;
};

struct SweepArguments : ModelArguments, SweepOutputs {
  std::string model;
  /// Each is NAME=VALUES.
  std::vector<std::string> varied;
  std::optional<std::size_t> seeds;
  std::vector<std::string> measures;
  std::optional<std::size_t> jobs;
  std::optional<double> time_limit;
  std::optional<std::string> shard;
  bool fresh = false;
};
ExitCode sweep_command(const SweepArguments& arguments, Console& console);

struct MergeArguments : SweepOutputs {
  std::vector<std::string> files;
};
ExitCode merge_command(const MergeArguments& arguments, Console& console);

}  // namespace saltus
