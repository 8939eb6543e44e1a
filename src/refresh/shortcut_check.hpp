#pragma once

#include "refresh/update.hpp"

namespace headrace::refresh {

/// Runs the author's query in full, and throws `ShortcutDiffers` unless `update` has the same rows. Floats may differ
/// by one part in 10^9. Where the SQL allows several answers, a difference proves nothing, and is only noted.
void check_shortcut(const Build& build, Update& update);

}  // namespace headrace::refresh
