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

}  // namespace headrace::remote
