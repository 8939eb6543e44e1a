#pragma once

#include <gtest/gtest.h>

#include "base/text.hpp"
#include "engine/connection.hpp"
#include "engine/quote.hpp"
#include "engine/row_sink.hpp"
#include "scratch.hpp"
#include "sources/land.hpp"

namespace headrace::sources {

/// A project with one source, `raw.t`, that reads the folder `data`.
class LandingSite : public testing::Test {
 protected:
  void write(const std::string& name, std::string_view text) { project.write("data/" + name, text); }
  void remove(const std::string& name) { fs::remove_all(project.path() / "data" / name); }

  /// Writes a query's rows in the format that the name says.
  void copy(const std::string& name, const std::string& query) {
    const fs::path file = project.path() / "data" / name;
    fs::create_directories(file.parent_path());
    engine::Connection(engine).execute(fmt("COPY ({}) TO {}", query, engine::quote_text(file.native())));
  }

  void option(const std::string& name, const std::string& value) { source.options.push_back({name, {.text = value}}); }

  /// Forgets the files, the declaration and what landed.
  void start_over() {
    remove("");
    last.reset();
    source = declaration();
  }

  /// Lands, and returns whether anything had changed.
  bool sync(Permissions permissions = {}) {
    auto next = land(source, last ? &*last : nullptr, site, {"run"}, permissions);
    if (!next) return false;
    news = describe_change(last ? &*last : nullptr, *next);
    last = std::move(next);
    if (last->version.row_digest()) {
      engine::Connection connection(engine);
      EXPECT_EQ(engine::total_rows(connection, scan(), last->version.schema.size()).sum, last->version.row_sum());
    }
    return true;
  }

  /// Lands, and spells the table as in "a BIGINT, b VARCHAR: 1|x; 2|NULL".
  std::string table() {
    const engine::Schema expected = columns_of(source, last ? &*last : nullptr, site);
    sync();
    EXPECT_TRUE(last->version.schema == expected);
    std::vector<std::string> columns;
    for (const engine::Column& column : last->version.schema) columns.push_back(column.name + " " + column.type);
    return join(columns) + ": " + rows("FROM t");
  }

  std::string table_of(const std::string& name, std::string_view text) {
    start_over();
    write(name, text);
    return table();
  }

  std::string rows(const std::string& query) {
    std::vector<std::string> lines;
    for (const engine::TextRow& row :
         engine::Connection(engine).texts(fmt("WITH t AS ({}) SELECT COLUMNS(*)::VARCHAR FROM ({})", scan(), query))) {
      std::vector<std::string> cells;
      for (const auto& cell : row) cells.push_back(cell.value_or("NULL"));
      lines.push_back(join(cells, "|"));
    }
    return join(lines, "; ");
  }

  /// Expects landing to fail with a message that holds each of `words`, and to leave no file behind.
  void expect_refusal(Code code, const std::vector<std::string>& words) {
    const auto count = [&] {
      return fs::exists(parts.folder()) ? std::ranges::distance(fs::directory_iterator(parts.folder())) : 0;
    };
    const auto before = count();
    try {
      sync();
      ADD_FAILURE() << "it landed, though expected to say " << join(words) << ": " << rows("FROM t LIMIT 5");
    } catch (const Error& error) {
      EXPECT_EQ(name_of(error.code()), name_of(code)) << error.what();
      for (const std::string& word : words)
        EXPECT_TRUE(std::string_view(error.what()).contains(word)) << word << " is not in: " << error.what();
      EXPECT_EQ(count(), before);
    }
  }

  void expect_refusal_of(const std::string& name, std::string_view text, Code code,
                         const std::vector<std::string>& words) {
    start_over();
    write(name, text);
    expect_refusal(code, words);
  }

  std::string scan() { return engine::scan_sql(last->version, parts.folder()); }
  std::string part_of(std::size_t file) { return last->version.parts.at(*last->files.at(file).part).file; }

  static project::Source declaration() {
    return {.name = "raw.t", .file = "headrace.yaml", .line = 3, .paths = {"data"}};
  }

  Scratch project;
  engine::Engine engine{{.working_folder = project.path()}};
  store::FileDigests digests{project.path() / "workspace/digests"};
  store::Parts parts{project.path() / "workspace/parts", digests};
  Cancellation cancellation;
  Site site{project.path(), project.path() / "workspace", engine, parts, cancellation};
  project::Source source = declaration();
  std::optional<store::Landing> last;
  std::string news;
};

}  // namespace headrace::sources
