#include "refresh/memo_names.hpp"

#include <algorithm>
#include <array>

namespace headrace::refresh {

Digest shape_of(std::string_view identity, const engine::Schema& schema) {
  return Hasher().add(identity).add(digest_of(schema)).finish();
}

IntervalNames interval_names(const store::KeyParts& parts,
                             const std::function<std::optional<Digest>(const store::KeyPart&)>& columns_of) {
  Hasher plan;
  Hasher epoch;
  for (const store::KeyPart& part : parts) {
    plan.add(part.name).add(columns_of(part).value_or(part.digest));
    if (is_code(part.aspect)) epoch.add(part.digest);
  }
  return {plan.finish(), epoch.finish()};
}

}  // namespace headrace::refresh
