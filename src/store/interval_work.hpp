#pragma once

#include <string_view>

#include "store/database.hpp"
#include "store/interval.hpp"

// How far the last update of an interval model got, until a run publishes that model. `model` is its identity.
namespace headrace::store {

void put_interval_work(const Catalog& catalog, std::string_view model, const Digest& epoch,
                       const std::vector<IntervalRecord>& records);
void clear_interval_work(const Catalog& catalog, std::string_view model);

/// Only the id and the intervals; none of those if no work is open.
Epoch load_interval_work(const Catalog& catalog, std::string_view model);

}  // namespace headrace::store
