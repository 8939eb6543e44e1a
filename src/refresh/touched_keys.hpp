#pragma once

#include <string>
#include <vector>

#include "refresh/feed.hpp"
#include "refresh/key_range.hpp"

namespace headrace::refresh {

/// The distinct keys of some changed rows. NULL is a key like any other.
class TouchedKeys {
 public:
  /// `query` gives the keys, in any number.
  TouchedKeys(const Feed& feed, const std::string& query);

  [[nodiscard]] std::int64_t count() const { return keys_.rows(); }

  /// The rows of `query` whose `columns` hold one of the keys, or that hold none.
  [[nodiscard]] std::string among(const std::string& query, const std::vector<std::string>& columns) const;
  [[nodiscard]] std::string outside(const std::string& query, const std::vector<std::string>& columns) const;

  /// A condition that all rows with these keys meet, and perhaps some others, in a form that lets DuckDB skip row
  /// groups.
  [[nodiscard]] std::string roughly(const std::vector<std::string>& expressions) const {
    return range_.of(expressions);
  }
  /// For keys of one column: `among`, for a scan that can skip row groups.
  [[nodiscard]] std::string rows_with(const std::string& scan, const std::string& column) const;

 private:
  [[nodiscard]] std::string joined(const char* how, const std::string& query,
                                   const std::vector<std::string>& columns) const;

  const Feed& feed_;
  engine::Version keys_;
  KeyRange range_;
};

}  // namespace headrace::refresh
