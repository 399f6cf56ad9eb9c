#pragma once

#include "output/observer.hpp"

namespace saltus {

/// JSON Lines: one for each object that a discrete iteration changed, and one for each change of regime.
std::unique_ptr<Observer> make_event_log(OutputFile& file);

/// Appends an event's keys to a JSON object that has been opened.
void append_event(std::string& out, const Event& event);

}  // namespace saltus
