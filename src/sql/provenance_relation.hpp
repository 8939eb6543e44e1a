#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sql/provenance.hpp"

namespace headrace::sql::tracing {

/// What is known of an expression, or of a column of any intermediate result.
using Value = OutputColumn;
using Values = std::vector<Value>;

inline constexpr std::string_view kSomeList = "ANY[]";

struct Relation {
  Values columns;
  /// Stands for which rows there are, how many, and in what order.
  Value rows;
};

/// Makes `value` depend on `other` too.
void absorb(Value& value, const Value& other);
void absorb(Value& value, const Values& others);
/// For where the column's name ends up in the value, as the key of a struct or in a row of UNPIVOT.
void absorb_with_name(Value& value, const Value& column);

/// Tells `value` apart from others with the same inputs, such as `a + 1` from `a + 2`, or the two sides of a self-join.
void mark(Value& value, const Digest& place);

/// Makes `value` stand for itself or `other`, as a column of a UNION does.
void unite(Value& value, const Value& other);

bool has_name(const Value& value, std::string_view name);

/// Gives the first columns these names, then tells duplicates apart as DuckDB does: `a`, `a_1`, `a_2`.
void rename(Values& columns, const std::vector<std::string>& aliases);

/// One column for each field. Throws `Unknown` unless the value is known to be a struct.
Values fields_of(const Value& value);

}  // namespace headrace::sql::tracing
