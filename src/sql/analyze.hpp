#pragma once

#include <expected>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "base/error.hpp"
#include "engine/connection.hpp"
#include "sql/facts.hpp"

// Problems here have a line and no file.
namespace headrace::sql {

/// The facts of each text, which must be exactly one query.
std::vector<std::expected<Facts, Problem>> analyze_queries(engine::Connection& connection,
                                                           const std::vector<std::string_view>& texts);

/// The same for one text, by throwing.
Facts analyze_query(engine::Connection& connection, std::string_view text);

struct Macro {
  std::string name;
  int line = 0;
  /// Of its CREATE MACRO statement, as a part of the whole file.
  Facts facts;

  auto fields(this auto& self) { return std::tie(self.name, self.line, self.facts); }
};

/// Reads a file of CREATE MACRO statements. Throws at the first that is wrong.
std::vector<Macro> analyze_macros(engine::Connection& connection, std::string_view text);

}  // namespace headrace::sql
