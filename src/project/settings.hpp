#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "project/definition.hpp"

// Settings and directories are views that spell out their rows, so runs capture them and keys follow them as for any
// other view.
namespace headrace::project {

inline constexpr const char* kSettingsSchema = "settings";
inline constexpr const char* kWorkspaceSchema = "workspace";
inline constexpr const char* kByTeam = "_by_team";

/// Whether Headrace makes the tables of that schema itself. SQL names them only with it.
bool is_own_schema(std::string_view schema);

void read_settings(const Yaml& yaml, Config& config);

/// Adds `workspace.sources`, and `workspace.users` without its rows.
void add_directories(Config& config);

/// Whose layers count, beyond the project's. Either may be empty.
struct Viewer {
  std::string team;
  std::string person;

  [[nodiscard]] bool sees(const Layer& layer) const;
};

/// A query for the rows that `viewer` sees. `with_level` adds a last column, `layer`, that says which layer each comes
/// from.
std::string setting_sql(const Setting& setting, const Viewer& viewer, bool with_level = false);

/// A query for the rows that each team with a layer sees, after a column `team`.
std::string by_team_sql(const Setting& setting);

/// What is wrong with a stored layer, if the columns or the key have changed under it.
std::optional<Problem> misfit_of(const Setting& setting, const Layer& layer);

/// Adds to the config's problems those of the layers that stored models see.
void check_layers(Config& config);

/// Adds a view for each setting, and for each directory and `_by_team` table that some SQL names.
void add_setting_nodes(const Config& config, std::vector<Node>& nodes);

}  // namespace headrace::project
