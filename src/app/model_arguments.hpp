#pragma once

#include "app/console.hpp"
#include "program/load.hpp"
#include "simulate/names.hpp"

namespace saltus {

/// The options that say how to read a model.
struct LoadArguments {
  std::optional<int> semantics;
  /// Each is NAME=VALUE.
  std::vector<std::string> limits;
  bool from_standard_input = false;
  std::string root;
  const SuppliedHypotheses* hypotheses = nullptr;

  LoadOptions options() const;
  /// Throws an Error if so many models cannot be read in this way.
  void require_readable(std::size_t models) const;
};

/// The options that say how to run it.
struct ModelArguments : LoadArguments {
  /// Each is NAME=VALUE.
  std::vector<std::string> settings;
  std::optional<std::string> method;
  RunOptions run;
};

struct LoadedModel {
  std::shared_ptr<Program> program;
  RunOptions options;
};

/// The program's diagnostics may hold errors. Throws an Error for a bad option.
LoadedModel read_model(const std::string& path, const ModelArguments& arguments);
/// Shows the model's diagnostics. Throws an Exit if there is an error among them, and an Error for a bad option.
LoadedModel load_model(const std::string& path, const ModelArguments& arguments, Console& console);

/// The two sides of NAME=VALUE, tidied of spaces and typographic primes. `option` names it in an Error.
std::pair<std::string, std::string> split_setting(std::string_view setting, std::string_view option);
/// A variable's name as a model spells it, however it was typed or pasted.
std::string tidy_name(std::string_view name);
std::vector<std::string> tidy_names(std::vector<std::string> names);

}  // namespace saltus
