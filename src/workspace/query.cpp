#include "workspace/query.hpp"

#include "compile/setting_entries.hpp"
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
  const store::Store* store = workspace.find_store();
  if (is_live && (store == nullptr || !load_pointer(store->catalog).live())) {
    if (store != nullptr) load_withdrawals(store->catalog).require_readable();
    return reader_of(workspace, std::nullopt, is_live, {});
  }
  return reader_of(workspace, open_served(workspace, name, true), is_live, {});
}

std::unique_ptr<read::Reader> reader_of(Workspace& workspace, std::optional<Served> served, bool is_live,
                                        const project::Viewer& viewer) {
  std::optional<read::Snapshot> snapshot;
  std::optional<Workspace> release;
  if (served) {
    compile::show_settings(snapshot.emplace(std::move(served->snapshot)).manifest, viewer);
    release = std::move(served->project);
  }
  auto declared = [&workspace, release, is_live, has_run = snapshot.has_value()](const std::string& table) mutable {
    if (auto columns = release ? declared_columns(*release, table, has_run) : std::nullopt) return columns;
    return is_live ? declared_columns(workspace, table, has_run) : std::nullopt;
  };

  return std::make_unique<read::Reader>(workspace.find_store(), std::move(snapshot), workspace.engine_options(),
                                        workspace.now(), declared);
}

}  // namespace headrace::workspace
