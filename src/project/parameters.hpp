#pragma once

#include <string>
#include <vector>

#include "project/definition.hpp"

// What `kind: query` adds to a model.
namespace headrace::project {

std::vector<Parameter> read_parameters(const Yaml& yaml, std::vector<Problem>& problems);

/// Tells the model's parameters from the project's vars, of which a parameter hides any with its name.
void separate_parameters(Node& model);

/// Checks that only a query has parameters, and that nothing reads a query. The definition must be connected.
void check_parameters(const Definition& definition, const Node& node, std::vector<Problem>& problems);

/// What stands in the SQL for `$name`. It is NULL of the right type until `bind_parameters`.
std::string parameter_sql(const Parameter& parameter);

/// Gives each parameter its value, or its default, on this connection. The values are bound, and never part of any
/// SQL. Throws `BadParameter` for one that is unknown, missing or not of its type.
void bind_parameters(engine::Connection& connection, const std::vector<Parameter>& parameters, const Row& values);

}  // namespace headrace::project
