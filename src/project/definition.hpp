#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <functional>
#include <map>
#include "base/temporary_folder.hpp"
#include "engine/engine.hpp"
#include "project/config.hpp"
#include "project/kind.hpp"
#include "project/project_files.hpp"
#include "sql/facts.hpp"

namespace headrace::project {

/// A position in `Definition::nodes`.
using NodeIndex = std::uint32_t;

/// A model, source, seed or macro.
struct Node {
  Kind kind = Kind::Table;
  /// As reports name it.
  std::string name;
  /// As SQL names it. A model is also known by `table` alone.
  std::string schema;
  std::string table;
  std::string file;
  int line = 1;

  /// Of a model or macro: its whole file, which `facts` points into.
  std::string_view text;
  /// A seed has only the digest, which is that of its file.
  sql::Facts facts;
  Header header;
  /// Of a source or seed.
  std::shared_ptr<const Source> source;

  /// It is a model of the shared project that `schema` names, and a source to this one.
  bool shared = false;

  /// Some SQL names it as `main.NAME`.
  bool named_with_main = false;

  /// What its own SQL names. These lists are sorted.
  std::vector<NodeIndex> reads;
  /// The views and macros that are planned inside it, at any depth.
  std::vector<NodeIndex> inlined;
  /// The stored tables that it reads, itself or through those.
  std::vector<NodeIndex> inputs;
  /// What its step waits for: `reads`, and what those of its checks read that may hold or quarantine.
  std::vector<NodeIndex> after;

  /// One for each check of its contract. probes.hpp explains them.
  std::vector<Node> probes;

  /// Of a query model: each `$name` that is a parameter, and so not among the vars of its facts.
  std::vector<sql::VarUse> params;
  /// Holds `text`, if that is in no file.
  std::shared_ptr<const std::string> own_text;
};

/// The release of each shared project, by its name.
using Pins = std::map<std::string, std::string>;

/// A project, frozen. It is valid: every name resolves, and there is no cycle.
struct Definition {
  fs::path root;
  /// With the overrides of vars applied.
  Config config;
  /// The nodes point into these.
  std::shared_ptr<const Files> files;
  /// Upstream first.
  std::vector<Node> nodes;
  std::vector<std::string> notices;
  /// Of the projects that it reads.
  Pins pins;
  /// Holds the seeds of files that are not the working ones.
  std::shared_ptr<const TemporaryFolder> seed_copies;

  /// The model, source or seed that a user means by `name`. Throws `UnknownModel`.
  [[nodiscard]] NodeIndex index_of(std::string_view name) const;
  [[nodiscard]] std::optional<NodeIndex> find(std::string_view name) const;

  /// The table or view that `use`, in the SQL of `reader`, names.
  [[nodiscard]] std::optional<NodeIndex> read_by(const Node& reader, const sql::TableUse& use) const;

  /// Whether `fact` holds for the node's own SQL, or for any that is planned inside it.
  [[nodiscard]] bool anywhere_in(const Node& node, bool sql::Facts::* fact) const;
};

/// Another project of the workspace, as one of its releases has it.
struct Neighbour {
  bool shared = false;
  std::string release;
  /// In lower case.
  std::vector<std::string> models;
};

/// The project of that name as `files` are to see it. Nothing if there is none.
using FindNeighbour = std::function<std::optional<Neighbour>(const std::string& name, const Files& files)>;

/// What a definition is made from, besides its settings.
struct Makings {
  /// Null for the working files.
  std::shared_ptr<const Files> files;
  FindNeighbour neighbours;
};

/// Throws one error with all that is wrong in the project's files. `cache` keeps parses between calls.
Definition load_definition(const fs::path& root, Config config, engine::Engine& engine, const fs::path& cache,
                           const Makings& makings);

/// The name under which SQL finds the source that `use` stands for. `text` is what `use` points into.
std::string table_for(const sql::FileUse& use, std::string_view text);

}  // namespace headrace::project
