#include "compile/keyed_schema.hpp"

namespace headrace::compile {

engine::Schema keyed_schema(const project::Header& header, const engine::Schema& query, const engine::Schema& past) {
  engine::Schema schema = query;
  for (engine::Column& column : schema) {
    if (!column.untyped()) continue;
    const engine::Column* old = find_column(past, column.name);
    column = old != nullptr ? *old : engine::Column{column.name, "INTEGER"};
  }
  for (const engine::Column& column : past) {
    if (find_column(query, column.name) == nullptr) schema.push_back(column);
  }
  if (header.method != project::Method::History || find_column(schema, kValidFrom) != nullptr) return schema;

  const engine::Column* changed_at = find_column(query, header.keying.changed_at);
  const std::string type = changed_at == nullptr || changed_at->zoned() ? std::string(engine::kZonedType) : "TIMESTAMP";
  schema.push_back({kValidFrom, type});
  schema.push_back({kValidTo, type});
  return schema;
}

}  // namespace headrace::compile
