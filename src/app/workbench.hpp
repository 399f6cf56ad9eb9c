#pragma once

#include "app/command_line.hpp"

namespace saltus {

/// Declares the commands that analyse models.
void add_workbench(CommandLine& line);

}  // namespace saltus
