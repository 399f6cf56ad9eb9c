#pragma once

#include <string>

namespace saltus {

/// Asks the desktop to open a page. False if there is no display or nothing to open it with.
bool open_in_browser(const std::string& url_or_path);

}  // namespace saltus
