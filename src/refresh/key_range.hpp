#pragma once

#include "refresh/draft.hpp"

namespace headrace::refresh {

/// The least and greatest values in the columns of some rows. Its conditions hold for every one of those rows, and have
/// a form that lets DuckDB skip row groups; they are `true` where there is no such form.
class KeyRange {
 public:
  KeyRange(const Draft& draft, const engine::Version& rows, const std::vector<std::string>& columns);
  KeyRange(const Draft& draft, const engine::Version& rows) : KeyRange(draft, rows, names_of(rows.schema)) {}

  /// `expressions` stand for the columns, in order.
  [[nodiscard]] std::string of(const std::vector<std::string>& expressions) const;
  /// For a table with columns of the same names.
  [[nodiscard]] std::string of_columns() const;

 private:
  std::vector<std::string> names_;
  /// "BETWEEN a AND b", or empty.
  std::vector<std::string> bounds_;
};

}  // namespace headrace::refresh
