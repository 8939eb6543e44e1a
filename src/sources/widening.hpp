#pragma once

#include <optional>
#include <string>

namespace headrace::sources {

/// The narrowest type that holds every value of both exactly, if there is one. Types are spelled as in a `Column`.
std::optional<std::string> common_type(const std::string& a, const std::string& b);

}  // namespace headrace::sources
