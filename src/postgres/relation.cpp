#include "postgres/relation.hpp"

#include "base/fmt.hpp"

namespace headrace::postgres {
namespace {

constexpr const char* kSettings = R"(
  SELECT set_config(name, value, true) FROM (VALUES
    ('TimeZone', $1), ('DateStyle', 'ISO, YMD'), ('IntervalStyle', 'postgres'), ('extra_float_digits', '3'),
    ('bytea_output', 'hex'), ('standard_conforming_strings', 'on'), ('synchronize_seqscans', 'off'),
    ('idle_in_transaction_session_timeout', '0')) AS settings(name, value))";

constexpr const char* kTree = R"(
  WITH RECURSIVE tree(id) AS (
    SELECT $1::regclass::oid UNION SELECT inhrelid FROM pg_catalog.pg_inherits JOIN tree ON inhparent = id)
  SELECT id, relkind IN ('r', 'p') FROM tree JOIN pg_catalog.pg_class ON oid = id ORDER BY id <> $1::regclass::oid, id)";

/// A key holds across partitions, but not across tables that inherit.
constexpr const char* kPrimaryKey = R"(
  SELECT attname FROM pg_catalog.pg_constraint
  JOIN pg_catalog.pg_attribute ON attrelid = conrelid AND attnum = ANY (conkey)
  JOIN pg_catalog.pg_class AS class ON class.oid = conrelid
  WHERE conrelid = $1::regclass AND contype = 'p' AND (relkind = 'p' OR NOT relhassubclass) ORDER BY attnum)";

void begin(Session& session, const std::string& lock, const std::string& timezone) {
  session.query("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
  // Before the snapshot, to which a table that is then truncated or rewritten would look empty.
  if (!lock.empty()) session.query(fmt("LOCK TABLE {} IN ACCESS SHARE MODE", lock));
  session.query(kSettings, {timezone});
}

}  // namespace

Relation begin_reading(Session& session, const std::string& table, const std::string& query,
                       const std::string& timezone) {
  if (table.empty()) {
    begin(session, "", timezone);
    return {fmt("({}\n) AS {}", query.substr(0, query.find_last_not_of("; \t\r\n") + 1), kAlias)};
  }
  const auto found = session.query(
      "SELECT oid::regclass, relkind IN ('r', 'p') FROM pg_catalog.pg_class WHERE oid = $1::regclass", {table});
  const std::string& name = found.at(0).at(0);
  begin(session, found[0].at(1) == "t" ? name : "", timezone);
  Relation relation{fmt("{} AS {}", name, kAlias)};
  for (const auto& row : session.query(kPrimaryKey, {name})) relation.primary_key.push_back(row.at(0));
  for (const auto& row : session.query(kTree, {name})) {
    if (row.at(1) != "t") return {relation.sql, {}, relation.primary_key};
    relation.tables.push_back(row[0]);
  }
  return relation;
}

}  // namespace headrace::postgres
