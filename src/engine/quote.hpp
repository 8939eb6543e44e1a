#pragma once

#include <filesystem>
#include <string>
#include <string_view>

// The only ways in which text becomes part of a statement. Views, macros and COPY take no bound parameters.
namespace headrace::engine {

std::string quote_name(std::string_view name);
std::string quote_text(std::string_view text);

/// A literal that DuckDB's file readers take as this one file, whatever `*`, `?` or `[` its name holds.
std::string quote_file(const std::filesystem::path& file);

}  // namespace headrace::engine
