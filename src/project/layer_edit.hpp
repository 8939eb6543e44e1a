#pragma once

#include <string>

#include "engine/connection.hpp"
#include "project/settings.hpp"

// Changing one layer of a setting. Keys are compared as their types, so 01 and 1 are one integer.
namespace headrace::project {

/// Adds an empty one if there is none.
Layer& layer_of(Setting& setting, Level level, const std::string& holder);

/// The layer's rows with `row` in place of any with its key. Its other columns come from the row with that key that
/// `author` sees, in this layer or below. Throws `InvalidValue` or `Usage`.
Rows with_row(engine::Connection& connection, const Setting& setting, const Layer& layer, const Viewer& author,
              Row row);

/// The layer's rows without the one that has the key. An empty `key` leaves none.
Rows without_row(engine::Connection& connection, const Setting& setting, const Layer& layer, const Row& key);

}  // namespace headrace::project
