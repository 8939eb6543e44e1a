#include "workspace/dry_run.hpp"

#include "store/runs.hpp"
#include "workspace/served.hpp"

namespace headrace::workspace {

DryRun::DryRun(store::Store& store, const Workspace& project, const store::Run& served)
    : engine(project.engine_options()),
      definition(load_with_vars_of(project, engine, served)),
      run{.id = store::new_run_id(served.as_of), .as_of = served.as_of},
      never_saved(store),
      manifest(compile::outline_of(definition)),
      execution(definition, request, run, store, engine, never_saved, manifest) {}

}  // namespace headrace::workspace
