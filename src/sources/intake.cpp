#include "sources/intake.hpp"

#include <fcntl.h>

#include "base/fmt.hpp"
#include "engine/bound_query.hpp"
#include "engine/quote.hpp"
#include "sources/faults.hpp"

namespace headrace::sources {

engine::Schema declared_columns(const project::Source& source, engine::Connection& connection) {
  engine::Schema schema;
  for (const auto& [name, type] : source.columns) {
    if (engine::find_column(schema, name) != nullptr) {
      throw declaration_fault(source, Code::DuplicateColumn, fmt("column '{}' is declared twice; remove one", name));
    }
    try {
      const engine::BoundQuery query(connection,
                                     {fmt("SELECT CAST(NULL AS {}) AS {}", type, engine::quote_name(name))});
      schema.push_back(query.schema().back());
    } catch (const Error& error) {
      if (error.code() == Code::Cancelled) throw;
      throw declaration_fault(
          source, Code::InvalidValue,
          fmt("column '{}' cannot have the type '{}': {}; use a type such as varchar, bigint, double or date", name,
              type, first_line(error)));
    }
  }
  return schema;
}

Draft::~Draft() {
  std::error_code ignored;
  fs::remove(path_, ignored);
}

void Draft::append(std::string_view bytes) {
  waiting_ += bytes;
  if (waiting_.size() >= std::size_t{1} << 20) flush();
}

void Draft::flush() {
  write_all(File(path_, O_WRONLY | O_CREAT | O_APPEND), path_, waiting_);
  waiting_.clear();
}

}  // namespace headrace::sources
