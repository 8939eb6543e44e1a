#pragma once

#include "refresh/draft.hpp"

namespace headrace::refresh {

/// The rows that one bag has more often than another, and those that it has less often.
struct RowDifference {
  engine::Version lost;
  engine::Version gained;
};

/// Of two versions with one schema, both of which have places.
RowDifference difference(Draft& draft, const engine::Version& before, const engine::Version& after);

/// The same, or nothing if a sample says that most of their rows differ, or there are too many to compare.
std::optional<RowDifference> difference_if_alike(Draft& draft, const engine::Version& before,
                                                 const engine::Version& after);

}  // namespace headrace::refresh
