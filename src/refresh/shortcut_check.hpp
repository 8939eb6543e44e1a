#pragma once

#include "refresh/update.hpp"

namespace headrace::refresh {

/// Throws `ShortcutDiffers` unless `update` has the same rows as the `full` computation. Floats may differ by
/// one part in 10^9. Where the SQL allows several answers, a difference proves nothing, and is only noted.
void check_shortcut(const Build& build, const engine::Version& full, Update& update);

}  // namespace headrace::refresh
