#include "workspace/query.hpp"

#include "store/pointer.hpp"
#include "workspace/check.hpp"
#include "workspace/served.hpp"

namespace headrace::workspace {
namespace {

std::optional<engine::Schema> declared_columns(Workspace& workspace, const std::string& name, bool has_run) {
  engine::Engine engine(workspace.engine_options());
  std::optional<project::Definition> definition;
  try {
    definition = workspace.load(engine);
  } catch (const Error&) {
    // Files that are being edited declare nothing yet, and must not hide the reader's own mistake.
    if (has_run) return std::nullopt;
    throw;
  }
  const auto index = definition->find(name);
  if (!index) return std::nullopt;
  project::NodeSet wanted(definition->nodes.size());
  wanted[*index] = true;
  compile::Binding binding = bind_columns(workspace, engine, *definition, wanted);
  if (!binding.problems.empty()) throw Error(std::move(binding.problems));
  if (!binding.schemas[*index])
    throw Error(Code::NoRun, name + " has no data yet, and its columns depend on its data; run `headrace refresh`");
  return binding.schemas[*index];
}

}  // namespace

std::unique_ptr<read::Reader> open_reader(Workspace& workspace, std::string_view name) {
  const bool is_live = name == read::kLive;
  store::Store* store = workspace.find_store();
  std::optional<read::Snapshot> snapshot;
  std::optional<Workspace> release;
  if (!is_live || (store != nullptr && load_pointer(store->catalog).live())) {
    Served served = open_served(workspace, name, true);
    snapshot.emplace(std::move(served.snapshot));
    release = std::move(served.project);
  }
  auto declared = [&workspace, release, is_live, has_run = snapshot.has_value()](const std::string& table) mutable {
    if (auto columns = release ? declared_columns(*release, table, has_run) : std::nullopt) return columns;
    return is_live ? declared_columns(workspace, table, has_run) : std::nullopt;
  };

  return std::make_unique<read::Reader>(store, std::move(snapshot), workspace.engine_options(), workspace.now(),
                                        declared);
}

}  // namespace headrace::workspace
