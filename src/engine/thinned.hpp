#pragma once

#include <filesystem>
#include <string>

#include "engine/change.hpp"

// Parts of which only the deletion lists changed.
namespace headrace::engine {

/// The same files, in the same order.
struct Thinned {
  Version before;
  Version after;
};

/// Takes out of a change to `table` the parts whose files are on both of its sides.
Thinned take_thinned(const Version& table, Change& change);

/// A query for the rows of `from` that `to` lists as deleted. They are the two sides of a `Thinned`, either way round.
std::string listed_rows_sql(const Version& from, const Version& to, const std::filesystem::path& folder);

}  // namespace headrace::engine
