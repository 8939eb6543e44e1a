#pragma once

#include <string>

#include "postgres/session.hpp"

namespace headrace::postgres {

struct Server {
  /// Its system identifier and timeline, which a restore from a dump or an archive changes. Empty if they are withheld.
  std::string lineage;
  /// When it started. No copy of its files can be put back while it runs.
  std::string started;
};

Server server_of(Session& session);

}  // namespace headrace::postgres
