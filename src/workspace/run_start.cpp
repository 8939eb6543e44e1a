#include "workspace/run_start.hpp"

#include "base/size.hpp"
#include "refresh/request_check.hpp"
#include "store/pointer.hpp"
#include "store/runs.hpp"

namespace headrace::workspace {

Frozen::Frozen(const Workspace& project, bool holds_turn, const refresh::Request& request, const Resources& resources,
               const refresh::Listener& listener)
    : engine([&] {
        engine::Options options = project.engine_options(holds_turn);
        if (!resources.memory_limit.empty()) options.memory_limit = resources.memory_limit;
        if (resources.threads > 0) options.threads = resources.threads;
        options.track_progress = listener.on_progress != nullptr;
        return options;
      }()),
      definition(project.load(engine, request.vars, request.as_of.value_or(Timestamp::max()))) {
  check_request(request, definition, project.now());
}

void check_resources(const Resources& resources) {
  if (!resources.memory_limit.empty() && !bytes_in(resources.memory_limit))
    throw Error(Code::Usage, "--memory-limit must be a size, such as 500MB or 4GiB");
}

void describe(store::Run& run, const refresh::Request& request) {
  run.actor = request.actor;
  run.replay = request.as_of.has_value();
  run.vars = request.vars;
  run.select = request.selection.select;
  run.exclude = request.selection.exclude;
}

Timestamp next_as_of(const store::Catalog& catalog, Timestamp now) {
  const auto newest = load_pointer(catalog).newest;
  return newest ? std::max(now, find_run(catalog, *newest).value().as_of + std::chrono::microseconds(1)) : now;
}

}  // namespace headrace::workspace
