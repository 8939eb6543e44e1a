#include <algorithm>
#include <set>

#include "base/fmt.hpp"
#include "refresh/shared_table.hpp"
#include "refresh/steps.hpp"
#include "sources/land.hpp"
#include "store/objects.hpp"
#include "store/results.hpp"

namespace headrace::refresh {
namespace {

/// The parts of `version` whose files `other` does not have. Unlike in a `Change`, a copy of the same rows counts.
std::vector<engine::Part> files_beyond(const engine::Version& version, const engine::Version& other) {
  std::set<std::pair<std::string_view, Digest>> shared;
  for (const engine::Part& part : other.parts) shared.emplace(part.file, part.digest);
  std::vector<engine::Part> parts;
  std::ranges::copy_if(version.parts, std::back_inserter(parts),
                       [&](const engine::Part& part) { return !shared.contains({part.file, part.digest}); });
  return parts;
}

bool may_gain_files(const project::Source& source, const fs::path& root) {
  const auto is_open = [&](const std::string& path) {
    return path.find_first_of("*?[") != std::string::npos || fs::is_directory(root / path);
  };
  return !source.is_seed && source.reader_call.empty() &&
         (source.paths.size() > 1 || std::ranges::any_of(source.paths, is_open));
}

engine::Version version_as_of(Execution& execution, const store::Entry& entry) {
  const auto last = store::last_landing(execution.store.catalog, entry.identity(), execution.run.as_of);
  const std::string when = to_text(execution.run.as_of);
  if (!last)
    throw Error(Code::VersionGone, fmt("nothing of {} had landed by {}; choose a later time", entry.name, when));
  if (!last->landing || !execution.store.parts.intact(last->landing->version)) {
    throw Error(Code::VersionGone,
                fmt("the rows that {} had at {} are no longer kept; choose a later time", entry.name, when));
  }
  return last->landing->version;
}

/// Sets `news` if anything landed.
engine::Version land(Execution& execution, const project::Node& node, const std::string& identity, std::string& news) {
  store::Store& store = execution.store;
  auto last = store::last_landing(store.catalog, identity);
  store::Landing* previous = last && last->landing ? &*last->landing : nullptr;
  const sources::Site site{execution.definition.root, store.layout.workspace, execution.engine, store.parts,
                           execution.stop};
  const auto landed =
      sources::land(*node.source, previous, site, execution.run.id, {.mass_deletion = execution.request.yes});

  const store::Landing& landing = landed ? *landed : *previous;
  if (node.kind == project::Kind::Seed && landing.files.at(0).digest != node.facts.digest) {
    throw Error(Code::SourceChanged, "the seed was edited as the run began; refresh again");
  }
  if (!landed) return std::move(previous->version);

  news = sources::describe_change(previous, landing);
  // Committed at the as-of time, so that `--as-of` with a run's own time finds what that run read.
  Timestamp committed_at = execution.run.replay ? execution.run.started_at : execution.run.as_of;
  if (last) committed_at = std::max(committed_at, last->committed_at + std::chrono::microseconds(1));
  // What a preview lands is its own, and is kept only by its run.
  const bool commits = !execution.run.preview;
  execution.journal.add(files_beyond(landing.version, previous != nullptr ? previous->version : engine::Version()),
                        [identity, committed_at, landing, commits](const store::Catalog& catalog) {
                          store::put_version(catalog, landing.version);
                          if (commits) store::put_landing(catalog, identity, committed_at, landing);
                        });
  return landing.version;
}

}  // namespace

void refresh_source(Execution& execution, NodeIndex index) {
  const project::Node& node = execution.definition.nodes[index];
  store::Entry& entry = execution.manifest.entries[index];
  Slot& slot = execution.slots[index];
  std::string news;
  // A seed is part of the definition, so even a replay takes it from the files.
  const bool from_the_past = execution.run.replay && node.kind == project::Kind::Source;
  if (node.shared) {
    const SharedTable table(execution.store, execution.run.shared, node);
    execution.settle(index, table.take(execution, index));
    news = table.origin();
    if (!table.has_data()) slot.outcome = {.reason = news};
  } else {
    execution.settle(index,
                     from_the_past ? version_as_of(execution, entry) : land(execution, node, entry.identity(), news));
    entry.grows = may_gain_files(*node.source, execution.definition.root);
  }

  const auto before = slot.before != nullptr ? slot.before->computed() : std::nullopt;
  if (before == entry.version) return;
  const engine::Version old =
      before ? store::load_version(execution.store.catalog, *before, entry.name) : engine::Version();
  slot.outcome = {.reason = news,
                  .rows_added = engine::Version{.parts = files_beyond(*slot.version, old)}.rows(),
                  .rows_removed = engine::Version{.parts = files_beyond(old, *slot.version)}.rows()};
  if (before) slot.outcome->column_changes = column_changes(old.schema, slot.version->schema);
}

}  // namespace headrace::refresh
