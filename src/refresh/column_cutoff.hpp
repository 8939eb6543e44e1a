#pragma once

#include "refresh/execution.hpp"
#include "store/result.hpp"

namespace headrace::refresh {

/// Whether the model would give the rows of `stored` again, because its inputs differ from those in `before` only in
/// columns that it does not use. False whenever that cannot be proved.
bool uses_only_unchanged_columns(Execution& execution, NodeIndex index, const store::KeyParts& before,
                                 const engine::Version& stored);

}  // namespace headrace::refresh
