#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "engine/version.hpp"
#include "store/result.hpp"

// The digests by which an update knows that a memo is still about its model. A rename has to work them out again.
namespace headrace::refresh {

/// Whether such a key part is a digest of SQL or of a header.
constexpr bool is_code(store::Aspect aspect) {
  using enum store::Aspect;
  return aspect == Sql || aspect == View || aspect == Macro || aspect == Header;
}

/// Whether a change of the part starts a new epoch. A setting is a view in form only, and restates as an input does.
bool starts_an_epoch(const store::KeyPart& part);

/// What one input adds to `Memo::shapes`.
Digest shape_of(std::string_view identity, const engine::Schema& schema);

struct IntervalNames {
  /// Of all that decides an interval's rows, but for the rows of the timed inputs.
  Digest plan;
  Digest epoch;
};

/// `columns_of` gives the digest of a timed input's schema, and nothing for any other part.
IntervalNames interval_names(const store::KeyParts& parts,
                             const std::function<std::optional<Digest>(const store::KeyPart&)>& columns_of);

}  // namespace headrace::refresh
