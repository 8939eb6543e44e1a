#include "delta/snapshot.hpp"

#include <array>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ranges>
#include <set>

#include "base/error.hpp"
#include "base/fmt.hpp"
#include "base/percent.hpp"
#include "base/text.hpp"
#include "delta/schema.hpp"
#include "engine/connection.hpp"
#include "engine/quote.hpp"

namespace headrace::delta {
namespace {

using Json = nlohmann::json;

/// The first three matter only where a table makes use of them, and that is refused where it shows.
constexpr std::array<std::string_view, 5> kKnownFeatures{"columnMapping", "deletionVectors", "variantType",
                                                         "timestampNtz", "vacuumProtocolCheck"};

/// Null where the member is absent, as a checkpoint spells that.
const Json& member(const Json& object, const char* name) {
  static const Json kAbsent;
  const auto found = object.find(name);
  return found == object.end() ? kAbsent : *found;
}

[[noreturn]] void refuse(std::string_view feature, std::string_view remedy = "") {
  throw Error(Code::SourceUnsupported,
              fmt("the table needs the Delta feature {}, which is not supported{}", feature, remedy));
}

std::string path_of(const Json& action) {
  std::string path = action.at("path");
  for (const std::string_view scheme : {"file://", "file:"}) {
    if (path.starts_with(fmt("{}/", scheme))) path.erase(0, scheme.size());
  }
  return percent_decoded(path);
}

class Replay {
 public:
  /// A commit's actions have no order, and one may both remove and add a path.
  void add_commit(const fs::path& file) {
    std::vector<Json> actions;
    const std::string text = read_file(file);
    for (const auto line : std::views::split(text, '\n')) {
      if (std::string_view(line).find_first_not_of(" \r") != std::string_view::npos)
        actions.push_back(Json::parse(line.begin(), line.end()));
    }
    if (actions.empty()) throw Error(Code::SourceMalformed, fmt("{} in its log is empty", file.filename().string()));
    for (const Json& action : actions) {
      if (const Json& removal = member(action, "remove"); !removal.is_null()) {
        files_.erase(path_of(removal));
        with_deletions_.erase(path_of(removal));
      }
    }
    for (const Json& action : actions) apply(action);
  }

  void add_checkpoint(const std::vector<fs::path>& files, engine::Engine& engine) {
    std::vector<std::string> names(files.size());
    std::ranges::transform(files, names.begin(), engine::quote_file);
    engine::Connection connection(engine);
    engine::Statement statement = connection.prepare(fmt(
        R"(SELECT json_merge_patch(to_json(action), '{{"add": {{"stats": null, "stats_parsed": null, "partitionValues_parsed": null}}}}')::VARCHAR
           FROM (SELECT COLUMNS('^(add|metaData|protocol)$')
                 FROM read_parquet([{}], union_by_name = true, hive_partitioning = false)) AS action)",
        join(names)));
    engine::Result result = statement.stream();
    while (const engine::Chunk chunk = result.next()) {
      for (idx_t row = 0; row < duckdb_data_chunk_get_size(chunk.get()); ++row)
        apply(Json::parse(engine::text_at(chunk, 0, row).value_or("{}")));
    }
  }

  Snapshot finish() {
    if (protocol_.is_null() || metadata_.is_null())
      throw Error(Code::SourceMalformed, "its log lacks the table's protocol or metadata");
    check_features();
    Snapshot snapshot{schema_of(metadata_.at("schemaString")), metadata_.at("partitionColumns")};
    for (DataFile& file : std::views::values(files_)) snapshot.files.push_back(std::move(file));
    return snapshot;
  }

 private:
  void apply(const Json& action) {
    if (const Json& protocol = member(action, "protocol"); !protocol.is_null()) protocol_ = protocol;
    if (const Json& metadata = member(action, "metaData"); !metadata.is_null()) metadata_ = metadata;
    const Json& added = member(action, "add");
    if (added.is_null() || added.empty()) return;
    DataFile file{path_of(added), added.at("size")};
    Hasher identity;
    identity.add(file.path).add(file.bytes).add(member(added, "modificationTime").dump());
    for (const auto& [column, value] : member(added, "partitionValues").items())
      file.partition_values[lower(column)] = value.is_null() ? "" : value.get<std::string>();
    for (const auto& [column, value] : file.partition_values) identity.add(column).add(value);
    file.identity = identity.finish();
    with_deletions_.erase(file.path);
    if (!member(member(added, "deletionVector"), "storageType").is_null()) with_deletions_.insert(file.path);
    files_[file.path] = file;
  }

  void check_features() const {
    const int reader = protocol_.at("minReaderVersion");
    if (reader > 3) refuse(fmt("of reader version {}", reader));
    for (const Json& feature : member(protocol_, "readerFeatures")) {
      if (!std::ranges::contains(kKnownFeatures, feature.get<std::string>())) refuse(feature.get<std::string>());
    }
    if (!with_deletions_.empty())
      refuse("deletionVectors", "; have the table's writer purge them, and turn off delta.enableDeletionVectors");
    const Json& mapping = member(member(metadata_, "configuration"), "delta.columnMapping.mode");
    if (!mapping.is_null() && lower(mapping.get<std::string>()) != "none") refuse("columnMapping");
    const Json& provider = member(member(metadata_, "format"), "provider");
    if (provider != "parquet") refuse("of data files in the format " + provider.dump());
  }

  Json protocol_;
  Json metadata_;
  std::map<std::string, DataFile> files_;
  std::set<std::string> with_deletions_;
};

}  // namespace

Snapshot read_snapshot(const Segment& segment, engine::Engine& engine) {
  std::string place = "a checkpoint";
  const auto malformed = [&] {
    return Error(Code::SourceMalformed, fmt("{} in its log is cut short, or breaks the Delta protocol", place));
  };
  try {
    Replay replay;
    if (!segment.checkpoint.empty()) replay.add_checkpoint(segment.checkpoint, engine);
    for (const fs::path& commit : segment.commits) {
      place = commit.filename();
      replay.add_commit(commit);
    }
    place = "the metadata";
    return replay.finish();
  } catch (const Json::exception&) {
    throw malformed();
  } catch (const Error& error) {
    if (error.code() == Code::SqlError) throw malformed();
    throw;
  }
}

}  // namespace headrace::delta
