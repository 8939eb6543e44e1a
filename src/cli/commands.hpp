#pragma once

namespace headrace::cli {

/// Runs a command line, and returns the process's exit code.
int run(int count, const char* const* words);

}  // namespace headrace::cli
