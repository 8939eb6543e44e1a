#include <algorithm>
#include <map>
#include <set>

#include "base/fmt.hpp"
#include "base/parallel.hpp"
#include "refresh/rules.hpp"

// A table whose query is linear is kept as slices: each of its parts is the query on some parts of one driver. A slice
// stands for as long as those parts do, unless a lookup changed in a row that they join to. The rest of the drivers'
// parts are sliced and computed anew. No row is ever subtracted, so nothing depends on computing one twice.
// Where that would redo much of the table for a few rows, it works on single rows instead, and has no slices from then
// on.
namespace headrace::refresh {
namespace {

using engine::Part;
using incremental::RowsPlan;

struct Piece {
  Use use = 0;
  std::vector<Part> inputs;
  /// Nothing until it is computed.
  std::optional<Part> output;

  [[nodiscard]] std::int64_t rows() const { return engine::Version{.parts = inputs}.rows(); }
};

/// A small input still gets several slices, so that losing one file does not mean all the work. Each slice joins to the
/// lookups afresh, so it must outweigh them.
std::int64_t slice_rows(const Feed& feed, const RowsPlan& plan, Use driver) {
  std::int64_t lookup_rows = 0;
  for (const incremental::Dependence& other : plan.flow.uses) {
    if (!std::ranges::contains(plan.flow.drivers, other.use)) lookup_rows += feed.now(other.use).rows();
  }
  return std::max({std::min(feed.now(driver).rows() / 8, kFullPartRows), lookup_rows > 10'000 ? 2 * lookup_rows : 0,
                   std::int64_t{1}});
}

void add_pieces(const std::vector<Part>& parts, Use use, std::int64_t rows, std::vector<Piece>& pieces) {
  std::int64_t filled = rows;
  for (const Part& part : parts) {
    if (part.rows == 0) continue;
    if (filled >= rows) {
      pieces.push_back({use});
      filled = 0;
    }
    pieces.back().inputs.push_back(part);
    filled += part.rows;
  }
}

/// Feeds each driver only its parts in `pieces`.
Scans scans_for(const Feed& feed, const RowsPlan& plan, Scans scans, std::span<const Piece> pieces) {
  for (const Use driver : plan.flow.drivers) {
    engine::Version rows = feed.now(driver).with({});
    for (const Piece& piece : pieces) {
      if (piece.use == driver) rows.parts.append_range(piece.inputs);
    }
    scans[driver] = feed.scan(rows);
  }
  return scans;
}

Update compute_pieces(const Feed& feed, const RowsPlan& plan, std::vector<Piece> pieces, bool mixed) {
  // Even an empty table has a part, which shows other tools its columns.
  if (pieces.empty()) pieces.push_back({plan.flow.drivers.front()});
  std::vector<Piece*> missing;
  for (Piece& piece : pieces) {
    if (!piece.output) missing.push_back(&piece);
  }
  const Scans all = feed.all_now();
  std::atomic<bool> any_mixed = mixed;
  parallel_for(missing.size(), feed.build.execution.engine.threads(), [&](std::size_t i) {
    const engine::Version written = feed.write_model(scans_for(feed, plan, all, {missing[i], 1}), plan.sql).version;
    missing[i]->output = written.parts.front();
    if (written.mixed) any_mixed = true;
  });

  Update update{.version = {.schema = feed.schema, .mixed = any_mixed}};
  for (const Piece& piece : pieces) {
    update.version.parts.push_back(*piece.output);
    store::Slice& slice = update.memo.slices.emplace_back(piece.use);
    for (const Part& part : piece.inputs) slice.parts.push_back(identity_of(part, feed.now(piece.use)));
  }
  return update;
}

/// The memo's slices whose parts are all still there.
std::vector<Piece> standing_pieces(const Feed& feed, const RowsPlan& plan, const store::Memo& memo) {
  std::multimap<std::pair<Use, Digest>, const Part*> present;
  for (const Use driver : plan.flow.drivers) {
    for (const Part& part : feed.now(driver).parts)
      present.emplace(std::pair(driver, identity_of(part, feed.now(driver))), &part);
  }
  std::vector<Piece> pieces;
  for (std::size_t i = 0; i < memo.slices.size(); ++i) {
    Piece piece{memo.slices[i].use, {}, feed.build.current->parts.at(i)};
    for (const Digest& identity : memo.slices[i].parts) {
      if (const auto taken = present.extract({piece.use, identity})) piece.inputs.push_back(*taken.mapped());
    }
    if (!piece.inputs.empty() && piece.inputs.size() == memo.slices[i].parts.size()) pieces.push_back(std::move(piece));
  }
  return pieces;
}

std::int64_t rows_of(std::span<const Piece> pieces) {
  std::int64_t rows = 0;
  for (const Piece& piece : pieces) rows += piece.rows();
  return rows;
}

bool drops_much(std::span<const Piece> standing, const engine::Version& current) {
  std::int64_t rows = 0;
  for (const Piece& piece : standing) rows += piece.output->rows;
  return standing.empty() || 8 * rows < 7 * current.rows();
}

/// The small slices of a driver become one, and only they, so that readers see at once that no row changed.
void compact(std::vector<Piece>& pieces, Use driver, std::int64_t rows) {
  const auto is_small = [&](const Piece& piece) { return piece.use == driver && 2 * piece.rows() <= rows; };
  if (std::cmp_less_equal(std::ranges::count_if(pieces, is_small), kMostSmallParts)) return;
  Piece merged{driver};
  for (const Piece& piece : pieces) {
    if (is_small(piece)) merged.inputs.append_range(piece.inputs);
  }
  std::erase_if(pieces, is_small);
  pieces.push_back(std::move(merged));
}

std::vector<Part> parts_outside(const std::vector<Piece>& pieces, Use driver, const engine::Version& version) {
  std::set<std::string_view> taken;
  for (const Piece& piece : pieces) {
    for (const Part& part : piece.use == driver ? std::span(piece.inputs) : std::span<const Part>())
      taken.insert(part.file);
  }
  std::vector<Part> parts;
  std::ranges::copy_if(version.parts, std::back_inserter(parts),
                       [&](const Part& part) { return !taken.contains(part.file); });
  return parts;
}

}  // namespace

Update build_by(Feed& feed, const RowsPlan& plan) {
  std::vector<Piece> pieces;
  for (const Use driver : plan.flow.drivers)
    add_pieces(feed.now(driver).parts, driver, slice_rows(feed, plan, driver), pieces);
  return compute_pieces(feed, plan, std::move(pieces), false);
}

Update update_by(Feed& feed, const RowsPlan& plan) {
  feed.require_past();
  if (!feed.has_memo() || feed.memo().slices.empty()) return update_single_rows(feed, plan);
  std::vector<Piece> pieces = standing_pieces(feed, plan, feed.memo());
  std::int64_t all_rows = 0;
  std::vector<Use> lookups;
  for (const incremental::Dependence& dependence : plan.flow.uses) {
    if (std::ranges::contains(plan.flow.drivers, dependence.use)) {
      all_rows += feed.now(dependence.use).rows();
    } else if (feed.changed(dependence.use)) {
      lookups.push_back(dependence.use);
    }
  }
  const auto is_reached = [&](std::span<const Piece> some) {
    return feed.reaches(scans_for(feed, plan, feed.all_now(), some), plan.flow, lookups);
  };
  std::int64_t standing_rows = rows_of(pieces);
  const bool can_be_probed = std::ranges::all_of(lookups, [&](Use use) { return plan.flow.at(use).probe.has_value(); });
  const bool some_are_reached = !lookups.empty() && (!can_be_probed || is_reached(pieces));
  if (some_are_reached || (8 * standing_rows < 7 * all_rows && drops_much(pieces, *feed.build.current))) {
    try {
      return update_single_rows(feed, plan);
    } catch (const FullWork&) {
      if (!can_be_probed || 2 * standing_rows < all_rows) throw;
    }
  }
  if (2 * standing_rows < all_rows) throw FullWork{std::string(kTooLarge)};
  for (Piece& piece : some_are_reached ? std::span(pieces) : std::span<Piece>()) {
    if (!is_reached({&piece, 1})) continue;
    piece.output.reset();
    standing_rows -= piece.rows();
    if (2 * standing_rows < all_rows)
      throw FullWork{fmt("the change of {} reaches more than half of its parts", feed.name(lookups[0]))};
  }
  for (const Use driver : plan.flow.drivers) {
    const std::int64_t rows = slice_rows(feed, plan, driver);
    compact(pieces, driver, rows);
    add_pieces(parts_outside(pieces, driver, feed.now(driver)), driver, rows, pieces);
  }
  return compute_pieces(feed, plan, std::move(pieces), feed.build.current->mixed);
}

}  // namespace headrace::refresh
