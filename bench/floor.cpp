// The least that a build can cost: runs a script of SQL on one DuckDB connection, then makes the
// files that it wrote durable.
//
//   headrace_floor SCRIPT OUTPUT_FOLDER

#include <dirent.h>
#include <duckdb.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <exception>
#include <fstream>
#include <iostream>
#include <memory>
#include <span>
#include <sstream>
#include <stdexcept>
#include <string>
#include <system_error>

namespace {

// Releases a DuckDB handle, but does not own its storage.
template <typename Handle>
using Guard = std::unique_ptr<Handle, void (*)(Handle*)>;

std::string read_script(const std::string& path) {
  const std::ifstream file(path);
  if (!file) {
    throw std::runtime_error("cannot read " + path);
  }
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

void run_script(const std::string& script) {
  duckdb_database database = nullptr;
  const Guard<duckdb_database> close_database(&database, duckdb_close);
  duckdb_connection connection = nullptr;
  const Guard<duckdb_connection> disconnect(&connection, duckdb_disconnect);
  if (duckdb_open(nullptr, &database) != DuckDBSuccess || duckdb_connect(database, &connection) != DuckDBSuccess) {
    throw std::runtime_error("cannot open DuckDB");
  }
  duckdb_result result{};
  const Guard<duckdb_result> destroy_result(&result, duckdb_destroy_result);
  if (duckdb_query(connection, script.c_str(), &result) != DuckDBSuccess) {
    throw std::runtime_error(duckdb_result_error(&result));
  }
}

void sync_file_system(const std::string& path) {
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir(path.c_str()), closedir);
  if (!folder || syncfs(dirfd(folder.get())) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot sync " + path);
  }
}

}  // namespace

int main(int argc, char** argv) {
  const std::span arguments(argv, static_cast<std::size_t>(argc));
  if (arguments.size() != 3) {
    std::cerr << "usage: headrace_floor SCRIPT OUTPUT_FOLDER\n";
    return 2;
  }
  try {
    run_script(read_script(arguments[1]));
    sync_file_system(arguments[2]);
  } catch (const std::exception& error) {
    std::cerr << "headrace_floor: " << error.what() << '\n';
    return 1;
  }
  return 0;
}
