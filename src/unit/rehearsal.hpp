#pragma once

#include <map>
#include <string>

#include "engine/bound_query.hpp"
#include "store/store.hpp"
#include "unit/cutout.hpp"

namespace headrace::unit {

/// The rows of a stand-in.
struct InputRows {
  engine::Schema schema;
  std::string sql;
};

/// By node of the cutout.
using Inputs = std::map<project::NodeIndex, InputRows>;

/// Has a refresh's own step build an interval, merge or history model in `scratch`, and returns a query for its table.
std::string rehearse(const Cutout& cutout, const Inputs& inputs, const Test& test, Timestamp now, store::Store& scratch,
                     engine::Options options);

}  // namespace headrace::unit
