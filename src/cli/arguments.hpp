#pragma once

#include <optional>
#include <string>
#include <vector>

#include "refresh/request.hpp"
#include "workspace/refresh.hpp"

namespace headrace::cli {

/// The command line. Each command uses the fields that it has flags for.
struct Arguments {
  std::string command;
  std::string folder = ".";
  bool json = false;

  /// What the command acts on: a model, a folder, or SQL.
  std::optional<std::string> subject;
  std::vector<std::string> models;
  std::string run = "live";
  std::string format;
  std::optional<std::size_t> limit;
  bool dry_run = false;
  std::optional<std::string> as_of;
  std::string from;
  std::string to;
  refresh::Request request;
  workspace::Resources resources;
};

/// Returns false if it has answered by itself, as for --help. Throws `Usage`.
bool parse_arguments(int count, const char* const* words, Arguments& arguments);

}  // namespace headrace::cli
