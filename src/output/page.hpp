#pragma once

#include <string>

namespace saltus {

/// The offline page is the viewer, with an element for each trace between its start and its end.
std::string_view page_start();
std::string_view page_end();
inline constexpr std::string_view trace_element_start = "<script type=\"application/x-saltus-trace\">\n";
inline constexpr std::string_view trace_element_end = "</script>\n";

}  // namespace saltus
