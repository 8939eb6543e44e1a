#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "engine/held_rows.hpp"
#include "postgres/columns.hpp"

namespace headrace::postgres {

using TakeBatch = std::function<void(std::shared_ptr<const engine::HeldRows>)>;

/// Copies the columns of the rows that `from` gives (as in "orders WHERE id > 5"), and hands them over in batches of
/// bounded size, none of them empty. Returns the bytes received.
std::int64_t copy_rows(Session& session, const std::vector<Column>& columns, const std::string& from,
                       const TakeBatch& take_batch);

}  // namespace headrace::postgres
