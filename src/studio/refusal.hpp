#pragma once

#include <stdexcept>
#include <string>

namespace saltus::studio {

/// The HTTP statuses with which the studio refuses.
enum class Status {
  bad_request = 400,
  forbidden = 403,
  not_found = 404,
  conflict = 409,
  length_required = 411,
  too_large = 413,
  failed = 500,
  busy = 503,
};

/// A request that will not be served. The message is shown to the user.
struct Refusal : std::runtime_error {
  Refusal(Status status, const std::string& message) : std::runtime_error(message), status(status) {}
  Status status;
};

}  // namespace saltus::studio
