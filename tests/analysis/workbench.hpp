#pragma once

#include <gmock/gmock.h>

#include "support/sandbox.hpp"

namespace saltus::testing {

using ::testing::HasSubstr;
using ::testing::Not;

/// Uses one command on a model that is saved as m.acm.
class Workbench : public ::testing::Test {
 protected:
  void model(const std::string& initially, const std::string& always) {
    box.write("m.acm", main_model(initially, always));
  }

  /// What a command that must succeed prints.
  std::string output(const std::string& command) {
    const Outcome outcome = box.shell(command);
    EXPECT_EQ(outcome.exit_code, 0) << command << '\n' << outcome.errors;
    return outcome.out;
  }

  void expect_refusal(const std::string& command, const std::string& message) {
    const Outcome outcome = box.shell(command);
    EXPECT_EQ(outcome.exit_code, 2) << command;
    EXPECT_THAT(outcome.errors, HasSubstr(message)) << command;
  }

  Sandbox box;
};

}  // namespace saltus::testing
