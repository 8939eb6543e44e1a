#pragma once

#include "project/definition.hpp"
#include "refresh/request.hpp"

namespace headrace::refresh {

/// Throws what is wrong with the request, as far as that shows without the store.
void check_request(const Request& request, const project::Definition& definition, Timestamp now);

/// Throws `UnknownModel`, or `Usage` if it is of another kind.
const project::Node& interval_model(const project::Definition& definition, std::string_view name);

}  // namespace headrace::refresh
