#include "postgres/server.hpp"

namespace headrace::postgres {
namespace {

constexpr const char* kStart = R"(
  SELECT extract(epoch FROM pg_postmaster_start_time()),
    has_function_privilege('pg_control_system()', 'execute')
      AND has_function_privilege('pg_control_checkpoint()', 'execute'))";

constexpr const char* kLineage =
    "SELECT (pg_control_system()).system_identifier || '/' || (pg_control_checkpoint()).timeline_id";

}  // namespace

Server server_of(Session& session) {
  const auto start = session.query(kStart).at(0);
  return {start.at(1) == "t" ? session.query(kLineage).at(0).at(0) : "", start.at(0)};
}

}  // namespace headrace::postgres
