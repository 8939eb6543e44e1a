#include <algorithm>

#include "base/fmt.hpp"
#include "engine/quote.hpp"
#include "refresh/compaction.hpp"
#include "refresh/rules.hpp"
#include "refresh/thinning.hpp"
#include "refresh/touched_keys.hpp"

// The partitions that a change touches are computed again, and their earlier rows are taken out of the table.
namespace headrace::refresh {

using engine::Version;
using incremental::PartitionsPlan;

Update build_by(Feed& feed, const PartitionsPlan& /*plan*/) {
  return compute_in_full(feed.build);
}

Update update_by(Feed& feed, const PartitionsPlan& plan) {
  feed.require_past();
  const Use driver = plan.flow.drivers.front();
  std::vector<Use> lookups;
  for (const incremental::Dependence& dependence : plan.flow.uses) {
    if (dependence.use != driver && feed.changed(dependence.use)) lookups.push_back(dependence.use);
  }
  feed.narrow_driver(driver, Effort::Likely);
  feed.require_small_change({driver});

  const std::string column = engine::quote_name(plan.input_column);
  const TouchedKeys touched(feed, fmt("SELECT {} FROM ({})", column, feed.scan_change(driver)));
  Scans scans = feed.all_now();
  const std::string rows = scans[driver];
  scans[driver] = touched.outside(rows, {plan.input_column});
  if (feed.reaches(scans, plan.flow, lookups))
    throw FullWork{fmt("the change of {} reaches earlier rows", feed.name(lookups[0]))};
  scans[driver] = touched.rows_with(rows, plan.input_column);
  if (2 * feed.count(scans[driver]) > feed.now(driver).rows()) throw FullWork{std::string(kTooLarge)};

  const Build& build = feed.build;
  const std::string& key = build.current->schema.at(plan.output_column).name;
  const Version rest =
      without(build.draft, *build.current, touched.rows_with(build.draft.placed_scan(*build.current), key));
  return {.version = grown(build, rest, feed.write_model(scans, plan.sql).version)};
}

}  // namespace headrace::refresh
