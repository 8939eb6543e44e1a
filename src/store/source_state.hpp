#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/digest.hpp"
#include "store/database.hpp"

// What the catalog knows of a source besides its landings. `source` is its identity.
namespace headrace::store {

struct Push {
  /// Of the file that was pushed.
  Digest digest;
  std::int64_t rows = 0;
};

void put_push(const Catalog& catalog, std::string_view source, std::string_view key, const Push& push);
std::optional<Push> find_push(const Catalog& catalog, std::string_view source, std::string_view key);
void forget_pushes(const Catalog& catalog, std::string_view source);

/// Why the last attempt could not reach the source. The empty text says that it could.
void set_outage(const Catalog& catalog, std::string_view source, std::string_view cause);
std::string outage_of(const Catalog& catalog, std::string_view source);

}  // namespace headrace::store
