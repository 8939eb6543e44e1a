#pragma once

#include "refresh/update.hpp"

namespace headrace::refresh {

/// The next version of a plain table: from the change where its SQL proves that exact and the change is small, and
/// else in full, with the reason.
Update maintain(const Build& build);

}  // namespace headrace::refresh
