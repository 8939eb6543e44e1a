#pragma once

#include "project/settings.hpp"
#include "store/manifest.hpp"

namespace headrace::compile {

/// Gives the manifest a view for each of its settings and directories, whether or not a model read them, with the rows
/// that `viewer` sees. Other entries keep their places.
void show_settings(store::Manifest& manifest, const project::Viewer& viewer);

}  // namespace headrace::compile
