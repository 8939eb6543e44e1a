#include <algorithm>
#include <set>

#include "base/fmt.hpp"
#include "engine/connection.hpp"
#include "engine/quote.hpp"
#include "remote/postgres_reader.hpp"
#include "remote/window.hpp"

// Partitions that will be asked for again are a piece each. All before them are read in bulk, however many they are.
namespace headrace::remote {
namespace {

using store::start_text;

class Partitions {
 public:
  Partitions(Haul& haul, PostgresReader& reader, Timestamp now)
      : haul_(haul),
        reader_(reader),
        column_(reader.ordered_column(haul.source.time_column, "time_column")),
        window_(haul.remote, haul.cursor.read ? &haul.cursor : nullptr, haul.site.engine.timezone(), now),
        calendar_(haul.remote.grain, haul.site.engine.timezone(), column_) {
    if (!column_.is_time() || (column_.type == "DATE" && haul.remote.grain == project::Grain::Hour)) {
      throw Error(Code::InvalidValue, fmt("its time_column '{}' is {}, which cannot place a row in one {}",
                                          column_.name, column_.type, name_of(haul.remote.grain)));
    }
  }

  void run() {
    const Pieces old = take_replaced();
    std::optional<Interval> bulk = window_.first;
    if (haul_.cursor.read)
      bulk = std::max(*bulk,
                      calendar_.next(window_.calendar.interval_of(haul_.cursor.through.time_since_epoch().count())));
    const std::string in_bulk = fmt("{} AND {}", bulk ? bound(">=", *bulk) : "true", bound("<", window_.first_open));
    std::string rest = window_.first ? bound(">=", *window_.first) : "true";
    if (bulk < window_.first_open) {
      haul_.pieces.append_range(reader_.read(haul_, in_bulk, start_text(window_.first_open - 1)));
      rest += fmt(" AND NOT ({})", in_bulk);
    }
    // Rows with no time are asked for so that they are refused, and not missed.
    add_by_partition(reader_.read(haul_, fmt("({}) OR {} IS NULL", rest, engine::quote_name(column_.name))), old);
    std::ranges::stable_sort(haul_.pieces, {}, &Piece::path);
  }

 private:
  /// For PostgreSQL.
  [[nodiscard]] std::string bound(std::string_view sign, Interval partition) const {
    return fmt("{} {} '{}'", engine::quote_name(column_.name), sign,
               column_.zoned() ? to_text(window_.start(partition)) : start_text(partition));
  }

  /// Takes the window's rows out of the haul, and returns the pieces that had any.
  Pieces take_replaced() {
    if (!window_.first) return {};
    const std::string first = start_text(*window_.first);
    const auto replaced =
        std::ranges::stable_partition(haul_.pieces, [&](const Piece& piece) { return piece.path < first; });
    Pieces old(replaced.begin(), replaced.end());
    haul_.pieces.erase(replaced.begin(), replaced.end());
    // A longer lookback reaches into what was read in bulk.
    const std::string earlier = fmt("FROM ({}) WHERE {} >= {} IS NOT true", haul_.scan(old), calendar_.value_sql(),
                                    calendar_.start(*window_.first));
    if (haul_.value(fmt("SELECT count(*)::VARCHAR FROM ({})", earlier)) != "0")
      haul_.pieces.push_back(haul_.write(start_text(*window_.first - 1), earlier));
    return old;
  }

  void add_by_partition(const Pieces& fetched, const Pieces& old) {
    const std::string rows = haul_.scan(fetched);
    const Interval future = calendar_.next(window_.current);
    std::set<Interval> partitions;
    Interval last = future;
    // No partition starts between two quarters of an hour.
    for (const engine::TextRow& row :
         engine::Connection(haul_.site.engine)
             .texts(fmt("SELECT min({0})::VARCHAR FROM ({1}) GROUP BY floor({0} / 900000000)", calendar_.value_sql(),
                        rows))) {
      if (!row.at(0)) {
        throw Error(Code::NullTime,
                    fmt("a row has NULL or an infinity in '{}', so it is in no partition; give it a time, "
                        "or leave it out with a `query`",
                        column_.name));
      }
      const Interval partition = calendar_.interval_of(std::stoll(*row[0]));
      partitions.insert(std::min(partition, future));
      last = std::max(last, partition);
    }
    for (const Interval partition : partitions) {
      const Interval end = partition == future ? last : partition;
      const Piece piece =
          haul_.write(start_text(end), fmt("FROM ({}) WHERE {}", rows, calendar_.within(partition, end)));
      const auto same = std::ranges::find_if(old, [&](const Piece& other) {
        return other.path == piece.path && other.part->row_sum == piece.part->row_sum;
      });
      haul_.pieces.push_back(same == old.end() ? piece : *same);
    }
  }

  Haul& haul_;
  PostgresReader& reader_;
  const engine::Column& column_;
  Window window_;
  store::Calendar calendar_;
};

}  // namespace

void fetch_postgres_window(Haul& haul, PostgresReader& reader, Timestamp now) {
  Partitions(haul, reader, now).run();
  haul.cursor.through = now;
}

}  // namespace headrace::remote
