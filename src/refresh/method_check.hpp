#pragma once

#include "compile/render.hpp"

namespace headrace::refresh {

/// Holds the header of an interval, merge or history model against the columns of its `query` and of its inputs.
/// Throws at the key that is wrong. The model's macros must be defined.
void check_method(engine::Connection& connection, const project::Definition& definition, const project::Node& model,
                  const compile::SchemaOf& schema_of, const engine::Schema& query);

}  // namespace headrace::refresh
