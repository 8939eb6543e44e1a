#pragma once

#include <string>

#include "remote/window.hpp"

namespace headrace::remote {

/// The url, still with its `${VARIABLES}`, with `{from}`, `{to}` and `{last}` filled in for one partition. Each may
/// have a format of strftime's, as in `{from:%Y/%m/%d}`.
std::string address_for(const project::Remote& remote, const Window& window, Interval partition);

/// The same for `{bookmark}`.
std::string address_after(const project::Remote& remote, const std::string& bookmark);

}  // namespace headrace::remote
