#pragma once

#include <map>
#include <string>

#include "engine/connection.hpp"
#include "sql/renaming.hpp"
#include "store/database.hpp"

namespace headrace::workspace {

/// `NameChange::sql` for every kept run, since any of them may be pinned later.
std::map<Digest, std::string> rewrite_stored_sql(const store::Catalog& catalog, engine::Connection& connection,
                                                 const sql::Renaming& renaming);

}  // namespace headrace::workspace
