#pragma once

#include <map>
#include <string>

namespace headrace::project {

class Yaml;

struct Var {
  /// As it is spliced into SQL.
  std::string literal;
  /// It was declared in quotes, so an override is text too.
  bool is_text = false;
};

/// By lower-case name.
using Vars = std::map<std::string, Var>;

/// A number, a boolean, null, text, or a list of those.
Var read_var(const Yaml& yaml);

/// The lower-case NAME of `NAME=VALUE`.
std::string var_named_in(const std::string& assignment);

/// Applies `NAME=VALUE`. Throws `Usage`, or `UnknownVar` for a name that the project does not declare.
void override_var(Vars& vars, const std::string& assignment);

/// "; did you mean …?", or how to declare it.
std::string advice_on_unknown_var(const Vars& vars, const std::string& name);

}  // namespace headrace::project
