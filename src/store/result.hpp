#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "base/ids.hpp"

namespace headrace::store {

/// Stored and hashed, so new values go at the end.
enum class Aspect : std::uint8_t { Sql, View, Macro, Var, Input, Timezone, Engine, Clock, Volatile };

/// One of the things that decide a model's rows.
struct KeyPart {
  Aspect aspect = Aspect::Sql;
  /// The identity of the view, macro or input, or the name of the var.
  std::string name;
  Digest digest;
  /// Of an input: the version that had that content. It is no part of the key.
  std::optional<VersionId> version;

  auto fields(this auto& self) { return std::tie(self.aspect, self.name, self.digest, self.version); }
};

/// Sorted by aspect and name.
using KeyParts = std::vector<KeyPart>;

/// The knowledge that a run key gives a version.
struct Result {
  KeyParts parts;
  VersionId version;
  /// The run that found this out, and why it had to.
  RunId run;
  std::string reason;

  auto fields(this auto& self) { return std::tie(self.parts, self.version, self.run, self.reason); }
};

}  // namespace headrace::store
