#pragma once

#include "base/files.hpp"
#include "project/source.hpp"
#include "store/landing.hpp"
#include "store/reading.hpp"

// For sources of every kind. Nothing here opens a connection or the engine.
namespace headrace::remote {

/// Whether a source could be read from here, as far as its declaration, the environment and local folders tell.
struct Connection {
  store::Link link = store::Link::Connected;
  /// Empty if it is connected.
  std::string cause;
};

Connection connection_of(const project::Source& source, const fs::path& root);

/// How a source stands, given its landing, if it has one.
store::Freshness freshness_of(const project::Source& source, const fs::path& root, const store::Landing* landing,
                              Timestamp committed_at, Timestamp now);

/// Notes that the last attempt could not reach the source, unless `cause` is empty or no attempt would now be made.
void add_outage(store::Freshness& freshness, const std::string& cause);

}  // namespace headrace::remote
