#pragma once

#include <optional>
#include <string>

#include "net/http.hpp"
#include "remote/delivery.hpp"

namespace headrace::remote {

struct Download {
  net::Response response;
  /// Nothing if the status is 204, 304 or 404, or a refusal that was allowed for.
  std::optional<Delivery> body;
};

struct Terms {
  net::Headers conditions;
  /// The address holds a value that the server never gave, and may well call bad.
  bool may_be_refused = false;
};

/// Asks for `url`, whose variables it fills in, with the source's headers. `name` is what a piece of
/// the answer is to be called. Throws for any other status but 200 and 203, and for a body that is cut or is no data.
Download download(Haul& haul, const std::string& url, const std::string& name, const Terms& terms = {});

/// Throws `SourceUnsupported` if the answer links to a next page, whose rows would be left out.
void require_last_page(const Download& answer);

/// Throws `SourceMissing` for a 404.
void require_found(const Download& answer);

}  // namespace headrace::remote
