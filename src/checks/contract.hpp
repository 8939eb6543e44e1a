#pragma once

#include <string>
#include <vector>

#include "engine/connection.hpp"
#include "engine/version.hpp"
#include "project/header.hpp"

// The rules under `columns:` in a header. A broken one throws `ContractBroken`, at the place where the rule is stated.
namespace headrace::checks {

/// Of what the rules demand, so not of descriptions. All zeros for no rules.
Digest digest_of(const std::vector<project::ColumnRule>& rules);

/// Each column must exist, with its declared type.
void check_columns(engine::Connection& connection, const std::vector<project::ColumnRule>& rules,
                   const engine::Schema& schema);

/// `not_null` and `unique`, on the rows that `scan` gives.
void check_rows(engine::Connection& connection, const project::Contract& contract, const std::string& scan);

}  // namespace headrace::checks
