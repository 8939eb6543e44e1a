#pragma once

#include <optional>

#include "compile/render.hpp"
#include "sql/provenance.hpp"

namespace headrace::compile {

/// Where a model's columns come from. `schema_of` answers for every input; a view is looked through, unless
/// `views_are_inputs`. Inputs are named by their position in the definition, in decimal.
std::optional<sql::Provenance> provenance_of(engine::Connection& connection, const project::Definition& definition,
                                             const project::Node& model, const SchemaOf& schema_of,
                                             bool views_are_inputs = false);

/// The node that `provenance_of` means by a column's table.
project::NodeIndex input_of(const sql::InputColumn& column);

}  // namespace headrace::compile
