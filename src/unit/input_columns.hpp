#pragma once

#include <string>
#include <vector>

#include "compile/binding.hpp"
#include "sources/land.hpp"
#include "unit/cutout.hpp"

// The types of a test's inputs are those that a refresh would give them. Only what cannot be known is guessed.
namespace headrace::unit {

/// By node of the whole project.
struct ProjectColumns {
  std::vector<std::optional<engine::Schema>> schemas;
  /// It comes from a source whose data is not here, so it may have more columns than its schema shows.
  project::NodeSet partial;
};

/// Binds `wanted` and all that they read, from the sources' files where they are here and from their declared columns
/// otherwise. Throws what is wrong with a model or a file.
ProjectColumns find_columns(const project::Definition& definition, const project::NodeSet& wanted,
                            const sources::Site& site, Timestamp now);

/// The columns of a stand-in, with the given rows checked against them. Adds a notice if it had to guess any type.
engine::Schema columns_for(engine::Connection& connection, const project::Definition& whole,
                           const ProjectColumns& columns, const Test& test, const StandIn& stand_in,
                           std::vector<std::string>& notices);

/// The same for the rows that a model with these columns holds already, which may have had others.
engine::Schema columns_of_past(engine::Connection& connection, engine::Schema table, const Test& test,
                               const Given& past);

}  // namespace headrace::unit
