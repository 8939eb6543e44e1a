#include "base/fmt.hpp"
#include "project/parameters.hpp"
#include "read/reader.hpp"
#include "sql/analyze.hpp"

// Query models, and what a reader may not read.
namespace headrace::read {

void Reader::call(std::uint32_t query, const project::Row& params, Format format, Origin& origin,
                  const Output& output) {
  const store::Entry& entry = manifest_.entries[query];
  snapshot_.value().withdrawn.require_readable(entry.identity());
  engine::Connection connection(engine_);
  bind_parameters(connection, entry.params, params);
  try {
    write(connection, entry.sql, sql::analyze_query(connection, entry.sql), format, origin, output);
  } catch (const Error& error) {
    if (error.code() != Code::SqlError || !error.problem().file.empty()) throw;
    throw Error(error.code(), error.problem().message, entry.file, error.problem().line);
  }
}

std::optional<Problem> Reader::refusal_of(std::uint32_t index) {
  if (const auto known = refusals_.find(index); known != refusals_.end()) return known->second;
  const store::Entry& entry = manifest_.entries[index];
  std::optional<Problem> refusal = snapshot_.value().withdrawn.refusal_of(entry.identity());
  if (entry.kind == project::Kind::Query)
    refusal = {Code::UnknownTable, fmt("{0} is a query model; run it with `headrace call {0}`", entry.name)};
  for (const std::uint32_t read : is_stored(entry.kind) ? std::vector<std::uint32_t>() : entry.reads) {
    if (!refusal) refusal = refusal_of(read);
  }
  return refusals_[index] = refusal;
}

}  // namespace headrace::read
