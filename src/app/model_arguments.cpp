#include "app/model_arguments.hpp"

#include <fmt/core.h>

#include "analysis/variables.hpp"
#include "app/exit_code.hpp"
#include "base/text.hpp"

namespace saltus {

std::string tidy_name(std::string_view name) {
  std::string tidy;
  const std::string decoded = decode_text(name);
  for (std::string_view rest = decoded; !rest.empty();) {
    const char32_t c = take_character(rest);
    if (c == U'″') tidy += '\'';
    if (c > ' ' && c != 0xA0) append_character(tidy, c == U'’' || c == U'′' || c == U'″' ? U'\'' : c);
  }
  return tidy;
}

std::vector<std::string> tidy_names(std::vector<std::string> names) {
  for (std::string& name : names) name = tidy_name(name);
  return names;
}

std::pair<std::string, std::string> split_setting(std::string_view setting, std::string_view option) {
  const std::size_t equals = setting.find('=');
  if (equals == 0 || equals == std::string_view::npos) {
    throw Error(fmt::format("{} needs NAME=VALUE, but has `{}`", option, excerpt(decode_text(setting))));
  }
  return {tidy_name(setting.substr(0, equals)), std::string(setting.substr(equals + 1))};
}

LoadOptions LoadArguments::options() const {
  LoadOptions result;
  if (semantics) result.semantics = static_cast<Semantics>(*semantics);
  for (const std::string& limit : limits) result.files.limits.set(limit);
  result.files.root = root;
  result.hypotheses = hypotheses;
  if (from_standard_input) result.text = result.files.read_standard_input();
  return result;
}

void LoadArguments::require_readable(std::size_t models) const {
  if (from_standard_input && models > 1) throw Error("--stdin gives the text of one model only");
}

LoadedModel read_model(const std::string& path, const ModelArguments& arguments) {
  RunOptions run = arguments.run;
  if (arguments.method) run.method = method_named(*arguments.method);
  LoadOptions load = arguments.options();
  for (const std::string& setting : arguments.settings) {
    auto parts = split_setting(setting, "--set");
    if (parts.first.find('.') == std::string::npos) load.parameters.push_back(std::move(parts));
  }
  std::unique_ptr<Program> program = load_program(path, load);
  if (has_errors(program->diagnostics)) return {std::move(program), std::move(run)};

  Names names(*program, run);
  for (const std::string& setting : arguments.settings) {
    const auto [name, text] = split_setting(setting, "--set");
    if (auto resolved = resolve_setting(*program, names, name, parse_value(*program, text)))
      run.overrides.push_back(std::move(*resolved));
  }
  return {std::move(program), std::move(run)};
}

LoadedModel load_model(const std::string& path, const ModelArguments& arguments, Console& console) {
  LoadedModel model = read_model(path, arguments);
  console.keep(model.program);
  console.show(model.program->diagnostics);
  if (has_errors(model.program->diagnostics)) throw Exit{Rejected};

  const RunOptions& run = model.options;
  if (run.method && !locates_events(*run.method) && model.program->semantics == Semantics::Of2013) {
    console.show({Severity::Warning,
                  {},
                  fmt::format("--method {} has no effect under the 2013 semantics, which has a method of its own",
                              name_of(*run.method)),
                  "add --semantics 2014, or use --method Adaptive"});
  }
  return model;
}

}  // namespace saltus
