#pragma once

#include "refresh/draft.hpp"

// Taking rows out of a table that Headrace wrote. A large part that loses a few gets a deletion list, and any other is
// written again; the rest are shared. The result may have no parts.
namespace headrace::refresh {

/// `doomed` is a query for some rows of the version's placed scan, each at most once.
engine::Version without(Draft& draft, const engine::Version& version, const std::string& doomed);

/// Takes out each of `rows` as often as it is there. Nothing if the table does not have them all.
std::optional<engine::Version> subtract(Draft& draft, const engine::Version& version, const engine::Version& rows);

}  // namespace headrace::refresh
