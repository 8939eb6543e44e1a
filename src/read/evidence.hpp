#pragma once

#include <string>
#include <string_view>

#include "engine/connection.hpp"
#include "sql/facts.hpp"
#include "store/manifest.hpp"
#include "store/store.hpp"

// The rows that broke a table's checks, as `quarantine.NAME` and `violations.NAME`. Each has the table's columns, then
// any others that rows of an input or of a `query` check have, and last the list `failed_checks`.
namespace headrace::read {

inline constexpr std::string_view kQuarantine = "quarantine";
inline constexpr std::string_view kViolations = "violations";

/// The table whose evidence `use` names, or null.
const store::Entry* owner_of_evidence(const store::Manifest& manifest, const sql::TableUse& use);

/// Makes `use` mean that evidence.
void supply_evidence(engine::Connection& connection, store::Store& store, const store::Entry& owner,
                     const sql::TableUse& use);

/// How a query names it, with quotes only where they are needed. `shelf` is one of the two words above.
std::string evidence_name(std::string_view shelf, const std::string& table);

}  // namespace headrace::read
