#include "refresh/update.hpp"

#include <algorithm>

#include "base/fmt.hpp"
#include "base/text.hpp"
#include "engine/quote.hpp"

namespace headrace::refresh {

std::string Build::scan(const engine::Version& version) const {
  return scan_sql(version, execution.store.parts.folder());
}

std::vector<engine::TextRow> Build::ask(const std::string& sql) const {
  execution.stop.check();
  return engine::Connection(execution.engine).texts(sql);
}

engine::Version Build::write_as(const engine::Schema& schema, const std::string& rows) const {
  std::vector<std::string> columns;
  for (const engine::Column& column : schema) {
    const std::string name = engine::quote_name(column.name);
    columns.push_back(fmt("{} AS {}", cast_sql("r." + name, column), name));
  }
  return draft
      .write({.sql = fmt("SELECT {} FROM ({}) AS r", join(columns), rows),
              .untyped_nulls = std::ranges::any_of(schema, &engine::Column::untyped),
              .collations = std::ranges::any_of(schema, &engine::Column::collated)})
      .version;
}

bool backfills(const Execution& execution, NodeIndex index) {
  return execution.request.backfill && execution.definition.find(execution.request.backfill->model) == index;
}

Update compute_in_full(const Build& build) {
  engine::Written written = build.draft.write(build.query);
  return {.version = std::move(written.version), .held = std::move(written.held)};
}

}  // namespace headrace::refresh
