#include <ranges>

#include "base/fmt.hpp"
#include "base/text.hpp"
#include "compile/keyed_schema.hpp"
#include "engine/quote.hpp"
#include "refresh/batch.hpp"
#include "refresh/key_sql.hpp"
#include "refresh/keyed_table.hpp"
#include "refresh/methods.hpp"
#include "refresh/null_times.hpp"

namespace headrace::refresh {
namespace {

using engine::Version;

constexpr const char* kIsOpen = "valid_to IS NULL";

class History {
 public:
  explicit History(const Build& build)
      : build_(build),
        keying_(build.node.header.keying),
        batch_(take_batch(build)),
        table_(build, batch_.table_schema, kIsOpen),
        open_(fmt("FROM ({}) WHERE {}", table_.all(), kIsOpen)),
        time_(*find_column(batch_.table_schema, compile::kValidFrom)),
        now_(cast_sql(engine::quote_text(to_text(build.execution.run.as_of)) + "::TIMESTAMPTZ", time_)) {}

  Update apply() {
    if (!keying_.changed_at.empty())
      refuse_null_times(build_, batch_.kept, keying_.changed_at, "the query", "so they have no valid_from");
    const Version opened = build_.write_as(batch_.table_schema, in_sequence(new_states()));
    if (table_.empty()) {
      table_.add(opened);
      return table_.finish("");
    }
    const std::string ends = fmt("SELECT {}, valid_from FROM ({}) UNION ALL FROM ({})", key_list(build_),
                                 build_.scan(opened), in_sequence(gone_keys()));
    const Version closed = build_.write_as(
        batch_.table_schema, fmt("SELECT a.* REPLACE (b.valid_from AS valid_to) FROM ({}) AS a JOIN ({}) AS b ON {}",
                                 open_, ends, same_key(build_)));
    table_.remove(closed);
    table_.add(closed);
    table_.add(opened);
    return table_.finish(fmt("{} opened, {} closed", counted(opened.rows(), "state"), closed.rows()));
  }

 private:
  /// When the batch's row, under that alias, says that it changed.
  [[nodiscard]] std::string time_of(std::string_view row) const {
    return keying_.changed_at.empty()
               ? now_
               : fmt("coalesce({}, {})", cast_sql(column_of(row, keying_.changed_at), time_), now_);
  }

  [[nodiscard]] std::string new_states() const {
    std::vector<std::string> others;
    for (const engine::Column& column : batch_.table_schema | std::views::drop(batch_.rows.schema.size()))
      others.push_back(
          fmt("{} AS {}", column.name == time_.name ? time_of("a") : "NULL", engine::quote_name(column.name)));
    return fmt("SELECT a.*, {} FROM ({}) AS a ANTI JOIN ({}) AS b ON {}", join(others), batch_.kept, open_,
               same_row(build_, batch_.rows.schema, keying_.ignore));
  }

  /// With the time at which each went, as `valid_from`.
  [[nodiscard]] std::string gone_keys() const {
    return fmt(
        "SELECT a.*, {0} AS valid_from FROM (FROM (SELECT {1} FROM ({2})) AS a ANTI JOIN ({3}) AS b ON {4}) AS a LEFT "
        "JOIN ({5}) AS b ON {4}",
        time_of("b"), key_list(build_), open_, batch_.kept, same_key(build_), batch_.deleted);
  }

  /// A change that claims to be no later than its key's last one is dated by the run, so that states never overlap.
  [[nodiscard]] std::string in_sequence(const std::string& changes) const {
    if (table_.empty()) return changes;
    return fmt(
        "WITH headrace_changes AS MATERIALIZED ({0}) "
        "SELECT a.* REPLACE (CASE WHEN a.valid_from <= b.valid_to THEN greatest({1}, b.valid_to) ELSE a.valid_from END "
        "AS valid_from) "
        "FROM headrace_changes AS a LEFT JOIN (SELECT {2}, max(coalesce(valid_to, valid_from)) AS valid_to "
        "FROM ({3}) AS a SEMI JOIN headrace_changes AS b ON {4} GROUP BY ALL) AS b ON {4}",
        changes, now_, key_list(build_), table_.all(), same_key(build_));
  }

  const Build& build_;
  const project::Keying& keying_;
  Batch batch_;
  KeyedTable table_;
  std::string open_;
  engine::Column time_;
  std::string now_;
};

}  // namespace

Update update_history(const Build& build) {
  return History(build).apply();
}

}  // namespace headrace::refresh
