#pragma once

#include "remote/haul.hpp"

// What streams from any origin share.
namespace headrace::remote {

/// Adds the rows of `fresh` to the haul, and moves its bookmark past them. Throws if one has no bookmark.
void append(Haul& haul, Pieces fresh);

/// Of rows that were fetched and may have landed before, those that have not. A row has landed if one with its `key`
/// and its bookmark has. With no key, a row is known by all its values, and `candidates` must have every row that
/// shares a bookmark with one of them.
Pieces not_landed(Haul& haul, const Pieces& candidates, const std::vector<std::string>& key);

/// How some rows lie around a bookmark.
struct Spread {
  std::int64_t behind = 0;  ///< At or below it.
  std::int64_t ahead = 0;
  bool ascending = true;
  std::string lowest;
};

Spread spread_of(const Haul& haul, const Pieces& page, const std::optional<std::string>& bookmark);

/// The landed bookmark that is so many distinct ones below `bookmark`, if there are that many.
std::optional<std::string> bookmark_before(const Haul& haul, const std::string& bookmark, int steps);

/// A value a little above `bookmark`, if its type has one.
std::optional<std::string> bookmark_after(const Haul& haul, const std::string& bookmark);

}  // namespace headrace::remote
