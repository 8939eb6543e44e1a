#include "remote/sharing.hpp"

#include <algorithm>

#include "base/fmt.hpp"
#include "base/text.hpp"
#include "engine/row_sink.hpp"

namespace headrace::remote {
namespace {

/// Beyond this, comparing rows would take much memory, and more time than it is likely to save.
constexpr std::int64_t kMostComparedRows = 2'000'000;

Digest sum_of(const Haul& haul, const Piece& piece) {
  const bool conforms = std::ranges::equal(piece.shape, haul.schema, {}, &store::PartColumn::column);
  if (piece.part->row_sum && conforms) return *piece.part->row_sum;
  engine::Connection connection(haul.site.engine);
  return engine::total_rows(connection, haul.scan({piece}), haul.schema.size()).sum;
}

Digest sum_of(const Haul& haul, const Pieces& pieces) {
  Digest sum;
  for (const Piece& piece : pieces) sum += sum_of(haul, piece);
  return sum;
}

/// The pieces with no row that `fresh` lacks.
Pieces whole_among(const Haul& haul, const Pieces& old, const Pieces& fresh) {
  engine::Connection connection(haul.site.engine);
  std::vector<std::string> scans;
  scans.reserve(old.size());
  for (std::size_t i = 0; i < old.size(); ++i)
    scans.push_back(
        fmt("SELECT '{}' AS piece, headrace_row AS value FROM ({}) AS headrace_row", i, haul.scan({old[i]})));
  const auto touched =
      connection.texts(fmt("WITH old AS ({}) SELECT DISTINCT piece FROM old SEMI JOIN "
                           "(SELECT value FROM old EXCEPT ALL SELECT headrace_row FROM ({}) AS headrace_row) AS gone "
                           "ON old.value IS NOT DISTINCT FROM gone.value",
                           join(scans, " UNION ALL "), haul.scan(fresh)));
  Pieces whole = old;
  for (const engine::TextRow& row : touched) whole[std::stoul(*row.at(0))].part.reset();
  std::erase_if(whole, [](const Piece& piece) { return !piece.part; });
  return whole;
}

}  // namespace

void share_unchanged(Haul& haul, Pieces old, Pieces fresh) {
  const auto is_empty = [](const Piece& piece) { return !piece.part || piece.part->rows == 0; };
  if (rows_in(old) == rows_in(fresh) && rows_in(old) == 0) return void(haul.pieces = std::move(old));
  std::erase_if(old, is_empty);
  haul.pieces.clear();
  std::erase_if(fresh, [&](const Piece& piece) {
    const auto same = std::ranges::find_if(old, [&](const Piece& other) {
      return piece.part && other.part->rows == piece.part->rows && sum_of(haul, other) == sum_of(haul, piece);
    });
    if (same == old.end()) return false;
    haul.pieces.push_back(*same);
    old.erase(same);
    return true;
  });

  const bool worth_comparing =
      !old.empty() && rows_in(fresh) > 0 && std::max(rows_in(old), rows_in(fresh)) <= kMostComparedRows;
  if (Pieces whole = worth_comparing ? whole_among(haul, old, fresh) : Pieces(); !whole.empty()) {
    Pieces rest{haul.write("", fmt("({}) EXCEPT ALL ({})", haul.scan(fresh), haul.scan(whole)))};
    std::erase_if(rest, is_empty);
    Digest sum = sum_of(haul, whole);
    sum += sum_of(haul, rest);
    // SQL takes some different values for equal, such as 0 and -0.
    if (sum == sum_of(haul, fresh)) {
      haul.pieces.append_range(whole);
      fresh = std::move(rest);
    }
  }
  if (!fresh.empty()) haul.compact();
  haul.pieces.append_range(fresh);
}

}  // namespace headrace::remote
