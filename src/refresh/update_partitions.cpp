#include <algorithm>

#include "base/fmt.hpp"
#include "engine/quote.hpp"
#include "refresh/compaction.hpp"
#include "refresh/rules.hpp"
#include "refresh/touched_keys.hpp"

// The partitions that a change touches are computed again. Parts that hold any of their earlier rows are written again
// without them; the others are shared.
namespace headrace::refresh {

using engine::Part;
using engine::Version;
using incremental::PartitionsPlan;

Update build_by(Feed& feed, const PartitionsPlan& /*plan*/) {
  return compute_in_full(feed.build);
}

Update update_by(Feed& feed, const PartitionsPlan& plan) {
  std::ignore = feed.memo();
  const Use driver = plan.flow.drivers.front();
  std::vector<Use> lookups;
  for (const incremental::Dependence& dependence : plan.flow.uses) {
    if (dependence.use != driver && feed.changed(dependence.use)) lookups.push_back(dependence.use);
  }
  feed.require_small_change({driver});

  const std::string column = engine::quote_name(plan.input_column);
  const TouchedKeys touched(feed, fmt("SELECT {} FROM ({})", column, feed.scan_change(driver)));
  Scans scans = feed.all_now();
  const std::string rows = scans[driver];
  scans[driver] = touched.outside(rows, {plan.input_column});
  if (feed.reaches(scans, plan.flow, lookups))
    throw FullWork{fmt("the change of {} reaches earlier rows", feed.name(lookups[0]))};
  scans[driver] = touched.among(fmt("FROM ({}) WHERE {}", rows, touched.roughly({column})), {plan.input_column});
  if (2 * std::stoll(feed.ask(fmt("SELECT count(*)::VARCHAR FROM ({})", scans[driver])).value()) >
      feed.now(driver).rows()) {
    throw FullWork{std::string(kTooLarge)};
  }

  const Version& current = *feed.build.current;
  const std::string& key = current.schema.at(plan.output_column).name;
  const std::string near = touched.roughly({engine::quote_name(key)});
  Version version = current.with({});
  for (const Part& part : current.parts) {
    const std::string scan = feed.scan(current.with({part}));
    const bool is_touched =
        feed.ask(fmt("SELECT 'yes' FROM ({}) LIMIT 1", touched.among(fmt("FROM ({}) WHERE {}", scan, near), {key})))
            .has_value();
    version.append(is_touched ? feed.write_rows(touched.outside(scan, {key})).version : current.with({part}));
  }
  std::erase_if(version.parts, [](const Part& part) { return part.rows == 0; });
  version = compacted(feed.build, version);
  const Version fresh = feed.write_model(scans, plan.sql).version;
  if (fresh.rows() > 0 || version.parts.empty()) version.append(fresh);
  return {.version = std::move(version)};
}

}  // namespace headrace::refresh
