#include "incremental/apart.hpp"

#include <algorithm>
#include <map>

#include "base/fmt.hpp"
#include "base/text.hpp"
#include "incremental/flat_query.hpp"

// Exact when the column passes up through every SELECT with no LIMIT, is among the keys of every grouping, window and
// DISTINCT ON, and comes from the side of every join that is neither padded with NULL nor searched for a best match.
namespace headrace::incremental {
namespace {

using project::Grain;

/// The lower-case parts of a column's name; none for any other expression.
using Name = std::vector<std::string>;

std::string folded(const Tree& text) {
  return lower(text.get_ref<const std::string&>());
}

Name name_in(const Tree& expression) {
  Name name;
  if (is(expression, "class", "COLUMN_REF"))
    std::ranges::transform(expression.at("column_names"), std::back_inserter(name), folded);
  return name;
}

/// The name that a select item gives its column, if it states one.
std::string label_of(const Tree& item) {
  const Name name = name_in(item);
  return is(item, "alias", "") && !name.empty() ? name.back() : folded(item.at("alias"));
}

class Tracer {
 public:
  Tracer(engine::Connection& connection, const FlatQuery& query, const compile::SchemaOf& schema_of,
         std::optional<Grain> grain)
      : connection_(connection), query_(query), schema_of_(schema_of), grain_(grain) {}

  void trace(const Tree& node, const std::string& column) {
    if (modifier(node, "LIMIT_MODIFIER") != nullptr || modifier(node, "LIMIT_PERCENT_MODIFIER") != nullptr)
      throw Unproven{"it has a LIMIT"};
    if (is(node, "type", "SELECT_NODE")) return trace_select(node, column);
    if (!is(node, "setop_type", "UNION") || !node.at("setop_all").get<bool>())
      throw Unproven{"it has a set operation other than UNION ALL"};
    const Name& names = columns_of(node);
    const auto position = std::ranges::find(names, column) - names.begin();
    for (const char* side : {"left", "right"}) trace(node.at(side), columns_of(node.at(side)).at(position));
  }

  std::map<Use, std::string> origins;

 private:
  /// A table or subquery of a FROM clause, and the column of it that a name means.
  struct Found {
    const Tree* table = nullptr;
    std::string column;
    bool padded = false;
  };

  void trace_select(const Tree& select, const std::string& column) {
    if (std::ranges::count(columns_of(select), column) != 1) throw Unproven{fmt("two columns are named {}", column)};
    // With one set of keys, an item with no aggregate can only be made of them.
    if (select.at("group_sets").size() > 1) throw Unproven{"it has grouping sets"};
    const Tree& from = select.at("from_table");
    const Found source = find(from, source_of(select.at("select_list"), column));
    if (source.table == nullptr) throw Unproven{fmt("{} is computed, and not passed on from an input", column)};
    if (source.padded)
      throw Unproven{fmt("{} comes from a side of a join that is padded with NULL or searched", column)};

    const auto is_source = [&](const Tree& key) {
      const Name name = name_in(untruncated(key));
      const Found direct = find(from, name);
      const Tree* item = name.size() == 1 ? item_named(select.at("select_list"), name[0]) : nullptr;
      const Found aliased = item != nullptr ? find(from, name_in(untruncated(*item))) : direct;
      const auto same = [&](const Found& found) {
        return found.table == source.table && found.column == source.column;
      };
      // Where a name is both a column and an alias, the clauses differ in which they mean.
      return same(aliased) && (direct.table == nullptr || same(direct));
    };
    const auto crosses = [&](const Tree& node) {
      if (is(node, "class", "WINDOW")) return std::ranges::none_of(node.at("partitions"), is_source);
      return is(node, "type", "DISTINCT_MODIFIER") && !node.at("distinct_on_targets").empty() &&
             std::ranges::none_of(node.at("distinct_on_targets"), is_source);
    };
    for (const char* clause : {"select_list", "qualify", "modifiers"}) {
      if (any_node(select.at(clause), false, crosses))
        throw Unproven{fmt("a window or DISTINCT ON does not partition by {}", column)};
    }
    if (is(*source.table, "type", "SUBQUERY")) return trace(source.table->at("subquery").at("node"), source.column);
    origins[FlatQuery::uses_in(*source.table).at(0)] = source.column;
  }

  static const Tree* item_named(const Tree& items, const std::string& column) {
    for (const Tree& item : items) {
      if (label_of(item) == column) return &item;
    }
    return nullptr;
  }

  /// The name in the FROM clause that the result's column passes on; none if there is no such.
  [[nodiscard]] Name source_of(const Tree& items, const std::string& column) const {
    if (any_node(items, false,
                 [](const Tree& node) { return is(node, "class", "STAR") && node.at("columns") == true; }))
      return {};
    if (const Tree* item = item_named(items, column)) return name_in(untruncated(*item));
    const Tree* star = nullptr;
    for (const Tree& item : items) {
      if (!is(item, "class", "STAR")) continue;
      if (star != nullptr) return {};
      star = &item;
    }
    if (star == nullptr) return {};
    for (const char* list : {"replace_list", "rename_list", "qualified_exclude_list"}) {
      if (!star->at(list).empty()) return {};
    }
    if (std::ranges::contains(star->at("exclude_list"), column, folded)) return {};
    return is(*star, "relation_name", "") ? Name{column} : Name{folded(star->at("relation_name")), column};
  }

  /// Without the truncations around it that keep a time in its interval.
  [[nodiscard]] Tree untruncated(const Tree& value) const {
    if (!grain_) return value;
    if (is(value, "class", "CAST") && is(value.at("cast_type"), "id", "DATE") && grain_ >= Grain::Day)
      return untruncated(value.at("child"));
    if (!is(value, "class", "FUNCTION") || function_name(value) != "date_trunc") return value;
    const Tree& arguments = value.at("children");
    if (!is(arguments.at(0), "class", "CONSTANT") || !arguments[0].at("value").value("value", Tree()).is_string())
      return value;
    const std::string unit = folded(arguments[0].at("value").at("value"));
    const bool fits =
        unit == "minute" || unit == "hour" || unit == name_of(*grain_) || (unit == "day" && grain_ > Grain::Day);
    return fits ? untruncated(arguments.at(1)) : value;
  }

  Found find(const Tree& from, const Name& name) {
    if (name.empty() || name.size() > 2) return {};
    if (is(from, "type", "JOIN")) {
      const bool is_inner = is(from, "join_type", "INNER");
      const bool is_right = is(from, "join_type", "RIGHT");
      // A column under USING is on both sides, and has the value of the one that is kept.
      Found found = find(from.at(is_right ? "right" : "left"), name);
      bool kept = is_inner || is_right || is(from, "join_type", "LEFT") || is(from, "join_type", "SEMI") ||
                  is(from, "join_type", "ANTI");
      if (is(from, "ref_type", "POSITIONAL") || (is(from, "ref_type", "ASOF") && is_right)) kept = false;
      if (found.table == nullptr) {
        found = find(from.at(is_right ? "left" : "right"), name);
        kept = kept && is_inner && !is(from, "ref_type", "ASOF");
      }
      found.padded |= !kept;
      return found;
    }
    const bool is_table = is(from, "type", "BASE_TABLE");
    if (!is_table && !is(from, "type", "SUBQUERY")) return {};
    if (!from.at("column_name_alias").empty()) throw Unproven{"it renames columns by position"};
    if (name.size() == 2 && name[0] != folded(from.at("alias"))) return {};
    const bool has = is_table
                         ? find_column(schema_of_(query_.uses[FlatQuery::uses_in(from).at(0)]), name.back()) != nullptr
                         : std::ranges::contains(columns_of(from.at("subquery").at("node")), name.back());
    return has ? Found{&from, name.back()} : Found{};
  }

  /// As DuckDB's binder has them.
  const Name& columns_of(const Tree& node) {
    Name& names = columns_[&node];
    if (!names.empty()) return names;
    std::string sql;
    Printer printer;
    printer.query(node, sql);
    printer.print(connection_);
    std::vector<std::string> blanks;
    blanks.reserve(query_.uses.size());
    for (const project::NodeIndex input : query_.uses)
      blanks.push_back(fmt("{} AS ({})", table_for(static_cast<Use>(blanks.size())),
                           engine::scan_sql({.schema = schema_of_(input)}, {})));
    // Not as a subquery, which would rename the second of two columns with one name.
    std::ranges::transform(connection_.prepare(fmt("WITH {} ({})", join(blanks), sql)).names(),
                           std::back_inserter(names), lower);
    return names;
  }

  engine::Connection& connection_;
  const FlatQuery& query_;
  const compile::SchemaOf& schema_of_;
  std::optional<Grain> grain_;
  std::map<const Tree*, Name> columns_;
};

}  // namespace

std::expected<Apart, std::string> trace_apart(engine::Connection& connection, const project::Definition& definition,
                                              const project::Node& model, const compile::SchemaOf& schema_of,
                                              const std::string& column, std::optional<Grain> grain) {
  try {
    const FlatQuery query(connection, definition, model);
    Tracer tracer(connection, query, schema_of, grain);
    tracer.trace(query.root, lower(column));
    Apart apart;
    for (Use use = 0; use < std::ssize(query.uses); ++use) {
      if (tracer.origins.contains(use)) {
        apart.origins.push_back({query.uses[use], tracer.origins[use]});
      } else {
        apart.others.push_back(query.uses[use]);
      }
    }
    return apart;
  } catch (const Unproven& unproven) {
    return std::unexpected(unproven.reason);
  } catch (const Error& error) {
    if (error.code() == Code::Cancelled) throw;
    return std::unexpected("its query does not run when it is taken apart");
  }
}

}  // namespace headrace::incremental
