#pragma once

#include <string>
#include <vector>

#include "postgres/columns.hpp"
#include "postgres/relation.hpp"
#include "remote/haul.hpp"

namespace headrace::remote {

/// A source's table or query, as it was at one moment.
class PostgresReader {
 public:
  PostgresReader(const project::Source& source, const sources::Site& site);

  postgres::Session session;
  postgres::Relation relation;
  std::vector<postgres::Column> columns;
  /// As they land.
  engine::Schema schema;

  /// The rows that meet a condition, as pieces called `name` that are not yet among the haul's.
  Pieces read(Haul& haul, const std::string& condition, const std::string& name = {});

  /// A column that both sides must put in the same order. Throws if there is none, or if it cannot be ordered so.
  [[nodiscard]] const engine::Column& ordered_column(const std::string& name, std::string_view key) const;
};

void fetch_postgres_stream(Haul& haul, PostgresReader& reader);
void fetch_postgres_window(Haul& haul, PostgresReader& reader, Timestamp now);

}  // namespace headrace::remote
