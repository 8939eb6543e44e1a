#include "workspace/status.hpp"

#include <algorithm>

#include "compile/render.hpp"
#include "read/snapshot.hpp"
#include "refresh/planner.hpp"
#include "refresh/run_key.hpp"
#include "sources/land.hpp"
#include "store/objects.hpp"
#include "store/results.hpp"
#include "store/runs.hpp"

namespace headrace::workspace {
namespace {

using project::NodeIndex;

void add_recent_runs(const store::Catalog& catalog, Status& status) {
  status.moving = store::open_runs(catalog);
  each_kept_run(catalog, [&](store::Run run) {
    if (!is_final(run.state) || run.replay) return true;
    if (run.state != store::State::Complete) status.failure = std::move(run);
    return false;
  });
}

/// Compares the live run with what a refresh would start from, by the planner's own keys.
class Staleness {
 public:
  Staleness(Workspace& workspace, engine::Engine& engine, const project::Definition& definition,
            const read::Snapshot* live)
      : store_(workspace.find_store()),
        workspace_(workspace),
        engine_(engine),
        definition_(definition),
        live_(live),
        outline_(compile::outline_of(definition)),
        contents_(definition.nodes.size()),
        stale_(definition.nodes.size()) {}

  void add_tables(Status& status) {
    const store::Manifest none;
    const auto entries = outline_.counterparts_in(live_ != nullptr ? live_->manifest : none);
    for (NodeIndex i = 0; i < entries.size(); ++i) {
      const project::Node& node = definition_.nodes[i];
      if (!is_stored(node.kind)) continue;
      TableStatus table{.name = node.name, .stale = "no data yet"};
      if (const store::Entry* entry = entries[i]; entry != nullptr && entry->version) {
        contents_[i] = load_version(store_->catalog, *entry->version, entry->name).content();
        table = {node.name, entry->version, entry->rows};
        table.stale = is_landed(node.kind) ? of_source(node, *entry, table) : of_model(node, *entry);
      }
      stale_[i] = !table.stale.empty();
      (is_landed(node.kind) ? status.sources : status.models).push_back(std::move(table));
    }
  }

 private:
  std::string of_source(const project::Node& node, const store::Entry& entry, TableStatus& table) {
    const auto landed = store::landing_of(store_->catalog, entry.identity(), *entry.version);
    if (!landed || !landed->landing) return "its landing is no longer kept";
    table.landed_at = landed->committed_at;
    const Cancellation never;
    try {
      return sources::waiting_changes(
          *node.source, *landed->landing,
          {workspace_.root(), workspace_.layout().workspace, engine_, store_->parts, never});
    } catch (const Error& error) {
      return error.problem().message;
    }
  }

  std::string of_model(const project::Node& node, const store::Entry& entry) {
    const auto result = find_result(store_->catalog, entry.key.value());
    if (!result) return "what it was computed from is no longer kept";
    const store::KeyParts now = refresh::key_parts_of(
        node, {definition_, outline_, [this](NodeIndex input) { return contents_[input]; }, live_->run.as_of});
    std::vector<refresh::Difference> found = refresh::differences(result->parts, now);
    // Such a model would be stale from the moment it was computed.
    std::erase_if(found, [](const refresh::Difference& difference) {
      return difference.part().aspect == store::Aspect::Volatile;
    });
    if (!found.empty()) return refresh::explain(found);
    const auto input = std::ranges::find_if(node.inputs, [this](NodeIndex index) { return stale_[index]; });
    return input == node.inputs.end() ? "" : definition_.nodes[*input].name + " is stale";
  }

  store::Store* store_;
  Workspace& workspace_;
  engine::Engine& engine_;
  const project::Definition& definition_;
  const read::Snapshot* live_;
  store::Manifest outline_;
  std::vector<Digest> contents_;
  std::vector<bool> stale_;
};

project::Definition load_with_vars_of(const Workspace& workspace, engine::Engine& engine,
                                      const std::optional<store::Run>& run) {
  std::vector<std::string> vars = run ? run->vars : std::vector<std::string>();
  std::erase_if(vars, [&](const std::string& assignment) {
    return !workspace.config().vars.contains(project::var_named_in(assignment));
  });
  return workspace.load(engine, vars);
}

}  // namespace

Status status(Workspace& workspace) {
  store::Store* store = workspace.find_store();
  Status status{workspace.layout().project, workspace.now()};
  std::optional<read::Snapshot> live;
  if (store != nullptr) {
    status.pointer = load_pointer(store->catalog);
    add_recent_runs(store->catalog, status);
    if (status.pointer.live()) status.live = live.emplace(read::open_run(*store, read::kLive)).run;
  }

  engine::Engine engine(workspace.engine_options());
  std::optional<project::Definition> definition;
  try {
    definition = load_with_vars_of(workspace, engine, status.live);
  } catch (const Error& error) {
    status.problems = error.problems();
  }
  status.files_differ =
      live && (!definition || !store::release_has(store->catalog, live->run.release, *definition->files));
  if (definition) {
    Staleness(workspace, engine, *definition, live ? &*live : nullptr).add_tables(status);
  } else if (live) {
    for (const store::Entry& entry : live->manifest.entries) {
      if (is_stored(entry.kind))
        (is_landed(entry.kind) ? status.sources : status.models).push_back({entry.name, entry.version, entry.rows});
    }
  }
  return status;
}

}  // namespace headrace::workspace
