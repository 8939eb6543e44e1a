#pragma once

#include "base/time.hpp"
#include "engine/connection.hpp"

namespace headrace::engine {

/// Makes every way of reading the clock give `time`, on all connections of the engine.
void freeze_clock(Connection& connection, Timestamp time);

}  // namespace headrace::engine
