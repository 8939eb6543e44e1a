#include "refresh/shortcut_check.hpp"

#include "base/fmt.hpp"
#include "base/text.hpp"
#include "engine/quote.hpp"
#include "incremental/plan.hpp"

namespace headrace::refresh {
namespace {

/// Pairs the rows by sorting both tables on their exact columns, and then on their floats.
bool equal_but_for_rounding(engine::Connection& connection, const engine::Version& a, const engine::Version& b,
                            const fs::path& folder) {
  std::vector<std::string> exact;
  std::vector<std::string> floats;
  std::vector<std::string> differences;
  for (const engine::Column& column : a.schema) {
    const std::string name = engine::quote_name(column.name);
    const bool is_float = column.type == "DOUBLE" || column.type == "FLOAT";
    (is_float ? floats : exact).push_back(name);
    differences.push_back(fmt("a.{0} IS DISTINCT FROM b.{0}", name));
    if (is_float) {
      differences.back() +=
          fmt(" AND NOT coalesce(isfinite(a.{0}) AND isfinite(b.{0}) AND abs(a.{0} - b.{0}) <= 1e-9 * "
              "greatest(abs(a.{0}), 1), false)",
              name);
    }
  }
  if (floats.empty() || a.schema != b.schema || a.rows() != b.rows()) return false;
  exact.append_range(floats);
  const auto numbered = [&](const engine::Version& version) {
    return fmt("SELECT *, row_number() OVER (ORDER BY {}) AS headrace_row FROM ({})", join(exact),
               scan_sql(version, folder));
  };
  return connection
      .texts(fmt("SELECT 'yes' FROM ({}) AS a JOIN ({}) AS b USING (headrace_row) WHERE {} LIMIT 1", numbered(a),
                 numbered(b), join(differences, " OR ")))
      .empty();
}

}  // namespace

void check_shortcut(const Build& build, const engine::Version& full, Update& update) {
  engine::Connection connection(build.execution.engine);
  if (full.content() == update.version.content() ||
      equal_but_for_rounding(connection, full, update.version, build.execution.store.parts.folder())) {
    update.notes.emplace_back("verified against a full computation");
  } else if (incremental::leaves_answer_open(connection, build.execution.definition, build.node)) {
    update.notes.emplace_back(
        "not verified: it differs from a full computation, but its SQL leaves ties open, so both may be right");
  } else {
    throw Error(Code::ShortcutDiffers, fmt("the shortcut gave {} and a full computation {}, and they differ; add "
                                           "'incremental: false' to its header, and "
                                           "please report this",
                                           counted(update.version.rows(), "row"), counted(full.rows(), "row")));
  }
}

}  // namespace headrace::refresh
