#include "refresh/memo_names.hpp"

#include <algorithm>
#include <array>

#include "project/settings.hpp"

namespace headrace::refresh {

bool starts_an_epoch(const store::KeyPart& part) {
  const auto dot = part.name.find('.');
  return is_code(part.aspect) && (dot == std::string::npos || !project::is_own_schema(part.name.substr(0, dot)));
}

Digest shape_of(std::string_view identity, const engine::Schema& schema) {
  return Hasher().add(identity).add(digest_of(schema)).finish();
}

IntervalNames interval_names(const store::KeyParts& parts,
                             const std::function<std::optional<Digest>(const store::KeyPart&)>& columns_of) {
  Hasher plan;
  Hasher epoch;
  for (const store::KeyPart& part : parts) {
    plan.add(part.name).add(columns_of(part).value_or(part.digest));
    if (starts_an_epoch(part)) epoch.add(part.digest);
  }
  return {plan.finish(), epoch.finish()};
}

}  // namespace headrace::refresh
