#include "checks/contract.hpp"

#include "base/fmt.hpp"
#include "base/text.hpp"
#include "engine/quote.hpp"

namespace headrace::checks {
namespace {

using project::ColumnRule;

[[noreturn]] void broken(const ColumnRule& rule, const std::string& what) {
  throw Error(Code::ContractBroken, fmt("column '{}' {}", rule.name, what), rule.file, rule.line);
}

std::string canonical_type(engine::Connection& connection, const std::string& type) {
  return connection.texts(fmt("SELECT typeof(CAST(NULL AS {}))", type)).at(0).at(0).value();
}

}  // namespace

Digest digest_of(const std::vector<ColumnRule>& rules) {
  Digest sum;
  for (const ColumnRule& rule : rules) sum += Hasher().add(rule.name).add(rule.type).finish();
  return sum;
}

void check_columns(engine::Connection& connection, const std::vector<ColumnRule>& rules, const engine::Schema& schema) {
  for (const ColumnRule& rule : rules) {
    const engine::Column* column = engine::find_column(schema, rule.name);
    if (column == nullptr)
      broken(rule, "is declared, but the query does not give it" + suggestion(rule.name, engine::names_of(schema)));
    const std::string actual = column->collated() ? "VARCHAR" : column->type;
    if (rule.type.empty() || lower(rule.type) == lower(actual)) continue;
    std::string declared;
    try {
      declared = canonical_type(connection, rule.type);
    } catch (const Error& error) {
      if (error.code() == Code::Cancelled) throw;
      broken(rule, fmt("is declared as '{}', which is not a type", rule.type));
    }
    if (column->untyped() || declared != canonical_type(connection, actual)) {
      broken(rule,
             fmt("is declared as {}, but the query gives {}; cast it, or change the declaration", declared, actual));
    }
  }
}

void check_rows(engine::Connection& connection, const project::Contract& contract, const std::string& scan) {
  for (const project::Check& check : contract.checks) {
    if (check.columns.size() != 1) continue;
    const ColumnRule rule{.name = check.columns[0], .file = check.file, .line = check.line};
    const std::string column = engine::quote_name(rule.name);
    if (check.demand == project::Demand::NotNull) {
      const auto nulls = std::stoll(
          *connection.texts(fmt("SELECT count(*)::VARCHAR FROM ({}) WHERE {} IS NULL", scan, column)).at(0).at(0));
      if (nulls > 0) broken(rule, fmt("is declared not_null, but is NULL in {}", counted(nulls, "row")));
    }
    if (check.demand == project::Demand::Unique) {
      const engine::TextRow repeats = connection
                                          .texts(fmt("SELECT count(*)::VARCHAR, min(v)::VARCHAR FROM (SELECT {0} AS v "
                                                     "FROM ({1}) WHERE {0} IS NOT NULL GROUP BY 1 HAVING count(*) > 1)",
                                                     column, scan))
                                          .at(0);
      if (repeats[1])
        broken(rule, fmt("is declared unique, but repeats {}, such as {}", counted(std::stoll(*repeats[0]), "value"),
                         *repeats[1]));
    }
  }
}

}  // namespace headrace::checks
