#include "refresh/update.hpp"

namespace headrace::refresh {

Update compute_in_full(const Build& build) {
  engine::Written written = build.draft.write(build.query);
  return {.version = std::move(written.version), .held = std::move(written.held)};
}

}  // namespace headrace::refresh
