// Runs each script in the folders beside this file, and checks what its comments expect:
//
//   // options: --semantics 2014   for `saltus run`
//   // exit: 2                     0 if absent
//   // expect: b.x = [1, 2.0]      a final value as JSON; an integer is not a real. "/steps" names a key of the report
//   // expect: x ~ 0.5403          the same, to within 1e-6
//   // error: text                 a message at this line that holds the text; also `warning:` and `note:`
//   // says: text                  anywhere on standard error, for hints and `print`
//
// Any other error or warning fails the test.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "support/sandbox.hpp"

namespace saltus::testing {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

const char* const scripts_folder = SALTUS_ROOT "/tests/language";

struct Expectation {
  int line;
  std::string kind;
  std::string text;
};

std::vector<Expectation> expectations_in(const std::string& script) {
  std::vector<Expectation> expectations;
  int number = 0;
  for (const std::string& line : lines_of(script)) {
    ++number;
    for (const std::string kind : {"options", "exit", "expect", "error", "warning", "note", "says"}) {
      const std::string mark = "// " + kind + ": ";
      for (std::size_t at = line.find(mark); at != std::string::npos; at = line.find(mark, at)) {
        at += mark.size();
        expectations.push_back({number, kind, line.substr(at, line.find("  // ", at) - at)});
      }
    }
  }
  return expectations;
}

json value_named(const json& report, const std::string& name) {
  if (name.starts_with('/')) return report.at(json::json_pointer(name));
  const std::size_t dot = name.rfind('.');
  for (const json& object : report.at("final").at("objects")) {
    if (object.at("path") == (dot == std::string::npos ? "" : name.substr(0, dot)))
      return object.at("fields").at(name.substr(dot + 1));
  }
  return "no such object";
}

bool agree(const json& actual, const json& expected, double tolerance) {
  if (actual.is_number_float() != expected.is_number_float()) return false;
  if (expected.is_number_float()) return std::abs(actual.get<double>() - expected.get<double>()) <= tolerance;
  if (!expected.is_array() || !actual.is_array()) return actual == expected;
  return std::equal(actual.begin(), actual.end(), expected.begin(), expected.end(),
                    [&](const json& a, const json& b) { return agree(a, b, tolerance); });
}

void expect_value(const std::string& report, const std::string& expectation) {
  const std::size_t space = expectation.find(' ');
  const json actual = value_named(json::parse(report), expectation.substr(0, space));
  EXPECT_TRUE(agree(actual, json::parse(expectation.substr(space + 2)), expectation[space + 1] == '~' ? 1e-6 : 1e-14))
      << "expected " << expectation << ", but it is " << actual.dump();
}

/// Takes the expected message out of the lines.
void expect_message(std::vector<std::string>& lines, const std::string& script, const Expectation& expected) {
  const auto message = std::find_if(lines.begin(), lines.end(), [&](const std::string& line) {
    return line.starts_with(script + ':' + std::to_string(expected.line) + ':') &&
           line.find(": " + expected.kind + ": ") != std::string::npos && line.find(expected.text) != std::string::npos;
  });
  ASSERT_NE(message, lines.end()) << "no " << expected.kind << " at line " << expected.line << ": " << expected.text;
  lines.erase(message);
}

class Language : public ::testing::TestWithParam<std::string> {};

TEST_P(Language, Script) {
  const std::string script = fs::path(scripts_folder) / GetParam();
  const std::vector<Expectation> expectations = expectations_in(read_file(script));
  ASSERT_FALSE(expectations.empty());
  std::string options;
  int exit_code = 0;
  for (const Expectation& expected : expectations) {
    if (expected.kind == "options") options = expected.text;
    if (expected.kind == "exit") exit_code = std::stoi(expected.text);
  }
  const Outcome outcome = Sandbox().shell("saltus run '" + script + "' --report - " + options);
  SCOPED_TRACE(outcome.errors);
  ASSERT_EQ(outcome.exit_code, exit_code);

  // The quoted lines of the script are left out, since they hold the expectations themselves.
  std::vector<std::string> said = lines_of(outcome.errors);
  std::erase_if(said, [](const std::string& line) { return line.size() > 6 && line.substr(5, 2) == " |"; });
  for (const Expectation& expected : expectations) {
    if (expected.kind == "expect") expect_value(outcome.out, expected.text);
    if (expected.kind == "says") {
      EXPECT_THAT(said, ::testing::Contains(::testing::HasSubstr(expected.text)));
    }
  }
  for (const Expectation& expected : expectations) {
    if (expected.kind == "error" || expected.kind == "warning" || expected.kind == "note")
      expect_message(said, script, expected);
  }
  EXPECT_THAT(said, ::testing::Each(::testing::Not(::testing::ContainsRegex(": (error|warning): "))));
}

/// Files in deeper folders are there to be included.
std::vector<std::string> scripts() {
  std::vector<std::string> names;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(scripts_folder)) {
    const fs::path name = entry.path().lexically_relative(scripts_folder);
    if (name.extension() == ".acm" && std::distance(name.begin(), name.end()) == 2) names.push_back(name);
  }
  std::sort(names.begin(), names.end());
  return names;
}

INSTANTIATE_TEST_SUITE_P(All, Language, ::testing::ValuesIn(scripts()), [](const auto& script) {
  std::string name = fs::path(script.param).replace_extension();
  std::replace(name.begin(), name.end(), '/', '_');
  return name;
});

}  // namespace
}  // namespace saltus::testing
