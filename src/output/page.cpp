#include "output/page.hpp"

#include "base/embedded.hpp"

namespace saltus {
namespace {

constexpr std::string_view marker = "<!--SALTUS_TRACES-->";

std::string_view viewer() { return *embedded_file("viewer.html"); }

}  // namespace

std::string_view page_start() { return viewer().substr(0, viewer().rfind(marker)); }

std::string_view page_end() { return viewer().substr(page_start().size() + marker.size()); }

}  // namespace saltus
