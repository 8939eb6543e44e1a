#pragma once

#include <string>
#include <string_view>

namespace headrace {

/// The text with all but letters, digits and `-._~` as `%XX`, so that it stays one value inside an address.
std::string percent_encoded(std::string_view text);

/// The text with each `%XX` as its byte. Any other `%` stays.
std::string percent_decoded(std::string_view text);

}  // namespace headrace
