#pragma once

#include <compare>
#include <string>
#include <tuple>

#include "base/digest.hpp"

namespace headrace {

/// A digest that names one kind of thing, and cannot be mistaken for another kind.
template <class Tag>
struct Id {
  Digest digest;

  auto operator<=>(const Id&) const = default;
  auto fields(this auto& self) { return self.digest.fields(); }
  [[nodiscard]] std::string hex() const { return digest.hex(); }
};

/// Names a schema and a list of parts.
using VersionId = Id<struct VersionTag>;
/// Names everything that decides a model's rows.
using RunKey = Id<struct RunKeyTag>;

struct RunId {
  std::string text;

  auto operator<=>(const RunId&) const = default;
  auto fields(this auto& self) { return std::tie(self.text); }
};

}  // namespace headrace
