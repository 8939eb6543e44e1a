#pragma once

#include "read/reader.hpp"

namespace headrace::cli {

/// As `--format` spells it. Throws `Usage` for Parquet that would go to a terminal.
read::Format format_named(std::string_view name);

/// Prints the answer to one query, and its notices.
void print_answer(read::Reader& reader, std::string_view sql, read::Format format);

/// Answers the queries on standard input, each ended by a semicolon: with line editing on a terminal, and as a script
/// otherwise. A script stops at its first error, by throwing it.
void run_prompt(read::Reader& reader, read::Format format);

}  // namespace headrace::cli
