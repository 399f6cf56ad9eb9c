#pragma once

#include <string>

namespace httplib {
struct Request;
}

namespace saltus::studio {

/// 128 random bits, in hexadecimal.
std::string new_token();

/// Throws a Refusal unless the request comes from the studio's own page. Looks only at the head of the request,
/// so that a stranger's body is never read.
void check_access(const httplib::Request& request, int port, const std::string& token);

}  // namespace saltus::studio
