#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "cli/answers.hpp"
#include "refresh/calendar.hpp"

namespace headrace::cli {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kFormat = 1;

std::string finished(const Json& members) {
  Json answer{{"format", kFormat}};
  answer.update(members);
  return answer.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

Json json_of(const RunId& id) {
  return id.text;
}

Json json_of(const VersionId& id) {
  return id.hex();
}

Json json_of(Timestamp time) {
  return to_text(time);
}

Json json_of(const Problem& problem) {
  Json json{{"code", name_of(problem.code)}, {"message", problem.message}};
  if (!problem.file.empty()) json["file"] = problem.file;
  if (problem.line > 0) json["line"] = problem.line;
  return json;
}

Json text_or_null(const std::string& text) {
  return text.empty() ? Json() : Json(text);
}

double rounded(double seconds) {
  return std::round(seconds * 1e4) / 1e4;
}

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? json_of(*value) : Json();
}

template <class Items, class Convert>
Json list_of(const Items& items, Convert convert) {
  Json list = Json::array();
  for (const auto& item : items) list.push_back(convert(item));
  return list;
}

Json list_of(const std::vector<Problem>& problems) {
  return list_of(problems, [](const Problem& problem) { return json_of(problem); });
}

Json vars_of(const store::Run& run) {
  Json vars = Json::object();
  for (const std::string& assignment : run.vars)
    vars[project::var_named_in(assignment)] = assignment.substr(assignment.find('=') + 1);
  return vars;
}

Json of_run(const store::Run& run) {
  const bool complete = run.state == store::State::Complete;
  Json json{{"run", run.id.text},
            {"status", name_of(run.state)},
            {"outcome", complete ? Json("ok") : Json()},
            {"release", text_or_null(run.release)},
            {"as_of", to_text(run.as_of)},
            {"started_at", to_text(run.started_at)},
            {"seconds", rounded(run.seconds)},
            {"unchanged", complete && !run.changed},
            {"replay", run.replay},
            {"actor", run.actor},
            {"trigger", name_of(run.trigger)},
            {"key", text_or_null(run.request_key)},
            {"vars", vars_of(run)},
            {"select", run.select},
            {"exclude", run.exclude}};
  if (run.problem) json["error"] = json_of(*run.problem);
  return json;
}

Json with_details(Json json, const store::Outcome& outcome) {
  if (!outcome.notes.empty()) json["notes"] = outcome.notes;
  if (outcome.problem) json["error"] = json_of(*outcome.problem);
  return json;
}

/// Member by member, since a braced list copies each value and there may be 100,000 of these.
Json of_model(const workspace::TableReport& model) {
  const store::Outcome& outcome = model.outcome;
  Json json;
  json["name"] = model.name;
  json["status"] = name_of(outcome.state);
  json["action"] = outcome.state == store::State::Complete ? Json(name_of(outcome.action)) : Json();
  json["reason"] = outcome.reason;
  json["version"] = or_null(model.version);
  json["rows"] = model.version ? Json(model.rows) : Json();
  json["intervals"] = outcome.intervals ? Json(*outcome.intervals) : Json();
  json["paid_calls"] = 0;
  json["cost_usd"] = 0;
  json["seconds"] = rounded(outcome.seconds);
  return with_details(std::move(json), outcome);
}

Json of_source(const workspace::TableReport& source) {
  return with_details({{"name", source.name},
                       {"version", or_null(source.version)},
                       {"rows", source.version ? Json(source.rows) : Json()},
                       {"rows_added", source.outcome.rows_added},
                       {"rows_removed", source.outcome.rows_removed}},
                      source.outcome);
}

Json of_epoch(const workspace::EpochStatus& epoch) {
  using State = store::IntervalRecord::State;
  Json json{{"epoch", epoch.id.hex()}, {"live", epoch.live}};
  for (const State state : {State::Complete, State::Pending, State::Failed})
    json[name_of(state)] = std::ranges::count(epoch.intervals, state, &store::IntervalRecord::state);
  json["intervals"] = list_of(epoch.intervals, [](const store::IntervalRecord& record) {
    return Json{{"start", refresh::start_text(record.start)},
                {"end", refresh::start_text(record.end)},
                {"state", name_of(record.state)},
                {"rows", record.state == State::Complete ? Json(record.rows) : Json()},
                {"attempts", record.attempts},
                {"error", text_or_null(record.error)}};
  });
  return json;
}

Json of_pins(const store::Pointer& pointer) {
  Json models = Json::object();
  for (const auto& [model, run] : pointer.pinned_models) models[model] = run.text;
  return {{"live", or_null(pointer.live())},
          {"newest", or_null(pointer.newest)},
          {"pinned", pointer.pinned.has_value()},
          {"pinned_models", models}};
}

}  // namespace

std::string as_json(const workspace::Report& report) {
  Json json = of_run(report.run);
  json["live"] = report.live;
  json["sources"] = list_of(report.sources, of_source);
  json["models"] = list_of(report.models, of_model);
  return finished(json);
}

std::string as_json(const std::vector<workspace::RunSummary>& runs) {
  return finished({{"runs", list_of(runs, [](const workspace::RunSummary& summary) {
                      Json json = of_run(summary.run);
                      json["live"] = summary.live;
                      json["pinned"] = summary.pinned;
                      return json;
                    })}});
}

std::string as_json(const store::Run& run) {
  Json json = of_run(run);
  // This answer is no refusal, so it must not look like one.
  json.erase("error");
  return finished(json);
}

std::string as_json(const workspace::Status& status) {
  const auto of_table = [&](const workspace::TableStatus& table) {
    Json json{{"name", table.name},
              {"version", or_null(table.version)},
              {"rows", table.version ? Json(table.rows) : Json()},
              {"stale", status.problems.empty() ? Json(!table.stale.empty()) : Json()},
              {"reason", text_or_null(table.stale)}};
    if (table.landed_at) json["landed_at"] = to_text(*table.landed_at);
    return json;
  };
  Json json{{"project", status.project}};
  json.update(of_pins(status.pointer));
  json.update({{"release", status.live ? text_or_null(status.live->release) : Json()},
               {"as_of", status.live ? json_of(status.live->as_of) : Json()},
               {"vars", status.live ? vars_of(*status.live) : Json::object()},
               {"files_differ", status.files_differ},
               {"problems", list_of(status.problems)},
               {"moving", list_of(status.moving, of_run)},
               {"last_failure", status.failure ? of_run(*status.failure) : Json()},
               {"sources", list_of(status.sources, of_table)},
               {"models", list_of(status.models, of_table)}});
  return finished(json);
}

std::string as_json(const store::Pointer& pointer) {
  return finished(of_pins(pointer));
}

std::string as_json(const workspace::Explanation& explanation) {
  Json json{{"run", explanation.run.text}, {"as_of", to_text(explanation.as_of)}};
  json.update(of_model(explanation.table));
  json.update({{"computed_in", or_null(explanation.computed_in)},
               {"computed_because", text_or_null(explanation.computed_because)},
               {"inputs", list_of(explanation.inputs, [](const workspace::InputRead& input) {
                  return Json{{"name", input.name}, {"version", input.version.hex()}};
                })}});
  return finished(json);
}

std::string as_json(const workspace::StoredTable& table) {
  const engine::Version& version = table.version;
  return finished({{"run", table.run.text},
                   {"name", table.name},
                   {"version", version.id().hex()},
                   {"digest", version.content().hex()},
                   {"rows", version.rows()},
                   {"columns", list_of(version.schema,
                                       [](const engine::Column& column) {
                                         return Json{{"name", column.name}, {"type", column.type}};
                                       })},
                   {"parts", list_of(version.parts, [&](const engine::Part& part) {
                      return Json{{"path", (table.folder / part.file).string()},
                                  {"rows", part.rows},
                                  {"bytes", part.bytes},
                                  {"digest", part.digest.hex()}};
                    })}});
}

std::string as_json(const workspace::IntervalStatus& status) {
  return finished({{"name", status.name}, {"timezone", status.timezone}, {"epochs", list_of(status.epochs, of_epoch)}});
}

std::string as_json(const workspace::Checked& checked) {
  return finished(
      {{"ok", true}, {"models", checked.models}, {"sources", checked.sources}, {"notices", checked.notices}});
}

std::string as_json(const workspace::Initialised& made) {
  return finished({{"name", made.name}, {"files", made.files}, {"sources", made.sources}});
}

std::string as_json(const workspace::Verification& verification) {
  return finished({{"ok", verification.damage.empty()},
                   {"parts", verification.parts},
                   {"bytes", verification.bytes},
                   {"damage", list_of(verification.damage, [](const workspace::Damage& damage) {
                      return Json{{"path", damage.file.string()}, {"fault", damage.fault}, {"tables", damage.tables}};
                    })}});
}

std::string as_json(const Collected& collected) {
  const store::Collection& collection = collected.collection;
  return finished({{"dry_run", collected.dry_run},
                   {"expired", list_of(collection.expired, [](const RunId& id) { return json_of(id); })},
                   {"versions", collection.versions},
                   {"files", collection.files},
                   {"bytes", collection.bytes}});
}

std::string as_json(const workspace::Diagram& diagram) {
  return finished({{"nodes", list_of(diagram.items,
                                     [&](const workspace::Diagram::Item& item) {
                                       return Json{{"name", item.name},
                                                   {"kind", name_of(item.kind)},
                                                   {"description", text_or_null(item.description)},
                                                   {"reads", list_of(item.reads, [&](std::uint32_t read) {
                                                      return diagram.items[read].name;
                                                    })}};
                                     })},
                   {"notices", diagram.notices}});
}

std::string as_json(const std::vector<Problem>& problems) {
  const Json answer{{"error", json_of(problems.front())}, {"errors", list_of(problems)}};
  return answer.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace headrace::cli
