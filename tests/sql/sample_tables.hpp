#pragma once

#include <map>
#include <optional>
#include <string>

#include "base/text.hpp"
#include "engine/connection.hpp"
#include "sql/provenance.hpp"

namespace headrace::sql {

/// The tables, view and macros that the provenance tests query.
struct SampleTables {
  engine::Engine database{{.threads = 1}};
  engine::Connection connection{database};
  std::map<std::string, engine::Schema> schemas{
      {"t",
       {{"a", "INTEGER"},
        {"b", "INTEGER"},
        {"c", "INTEGER"},
        {"w", "VARCHAR"},
        {"l", "INTEGER[]"},
        {"s", "STRUCT(f INTEGER, g INTEGER)"}}},
      {"u", {{"a", "INTEGER"}, {"d", "INTEGER"}, {"e", "INTEGER"}}},
      {"raw.events", {{"Id", "INTEGER"}, {"b", "INTEGER"}, {"d", "INTEGER"}}}};

  static constexpr const char* kView = "select a, b as vb, c as vc from t where w <> 'x1'";
  static constexpr const char* kMacros =
      "create macro twice(x) as x * 2; create macro total(x) as sum(x); create macro each(x) as unnest(x);"
      "create macro top() as (select max(d) from u)";

  std::optional<Provenance> trace(const std::string& query) {
    const auto table = [&](const std::string& schema, const std::string& name) -> std::optional<Provenance> {
      const std::string full = schema.empty() ? name : schema + "." + name;
      if (full == "v") return trace(kView);
      if (!schemas.contains(full)) return std::nullopt;
      return Provenance::of_table(full, schemas.at(full));
    };
    return provenance_of(connection, query,
                         {.table = table,
                          .is_opaque_macro = [](const std::string& name) { return name == "top"; },
                          .is_macro =
                              [](const std::string& name) {
                                return name == "twice" || name == "total" || name == "each" || name == "top";
                              }});
  }
};

/// As in "t.a t.b u.d".
inline std::string spelled(const InputColumns& columns) {
  std::vector<std::string> names;
  for (const InputColumn& column : columns) names.push_back(column.table + "." + column.column);
  return join(names, " ");
}

}  // namespace headrace::sql
