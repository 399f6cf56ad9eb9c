#include "studio/access.hpp"

#include <fmt/core.h>
#include <httplib.h>

#include <random>

#include "studio/refusal.hpp"

namespace saltus::studio {
namespace {

/// Takes as long for a near miss as for a wild one.
bool same_secret(const std::string& given, const std::string& secret) {
  if (given.size() != secret.size()) return false;
  int difference = 0;
  for (std::size_t i = 0; i < secret.size(); ++i) difference |= given[i] ^ secret[i];
  return difference == 0;
}

bool is_own_host(std::string host, int port) {
  if (host.find(':') == std::string::npos) host += ":80";
  return host == fmt::format("127.0.0.1:{}", port) || host == fmt::format("localhost:{}", port);
}

}  // namespace

std::string new_token() {
  std::random_device source;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", source(), source(), source(), source());
}

void check_access(const httplib::Request& request, int port, const std::string& token) {
  // Another site's name can be made to resolve to this machine, but its requests still carry that name.
  const std::string host = request.get_header_value("Host");
  if (!is_own_host(host, port)) throw Refusal(Status::forbidden, "The studio answers only to its own address.");
  if (request.has_header("Origin") && request.get_header_value("Origin") != "http://" + host) {
    throw Refusal(Status::forbidden, "The studio answers only to its own page.");
  }
  // A link cannot carry a header, so the page itself takes the token from its address.
  const std::string given =
      request.path == "/" ? request.get_param_value("token") : request.get_header_value("X-Saltus-Token");
  if (!same_secret(given, token)) {
    throw Refusal(Status::forbidden, "The token is missing or old. Open the address that `saltus studio` printed.");
  }
  // cpp-httplib applies its size limit only to a declared length, and only before it unpacks the body.
  const bool undeclared = request.method != "GET" && !request.has_header("Content-Length");
  if (undeclared || request.has_header("Transfer-Encoding") || request.has_header("Content-Encoding")) {
    throw Refusal(Status::length_required, "A request must be sent unencoded, with its length.");
  }
}

}  // namespace saltus::studio
