#pragma once

#include <string>

#include "store/verdict.hpp"

// Violations, for people.
namespace headrace::checks {

/// As in "check min(amount) is broken by 3 rows: amount is below 0".
std::string summary_of(const store::Violation& violation);

/// The first columns of up to `count` of its rows, on one line.
std::string examples_of(const store::Violation& violation, int count);

/// Both, with the table's name.
Problem problem_of(const std::string& table, const store::Violation& violation);

}  // namespace headrace::checks
