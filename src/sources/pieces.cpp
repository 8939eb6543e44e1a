#include "sources/pieces.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/fmt.hpp"
#include "sources/faults.hpp"

namespace headrace::sources {

Piece piece_of(const store::Landing& landing, const store::LandedFile& file) {
  if (!file.part) return {file.path, file.digest};
  return {file.path, file.digest,   landing.version.parts.at(*file.part), landing.shapes.at(file.shape),
          file.rows, file.first_row};
}

Pieces pieces_of(const store::Landing& landing) {
  Pieces pieces;
  pieces.reserve(landing.files.size());
  for (const store::LandedFile& file : landing.files) pieces.push_back(piece_of(landing, file));
  return pieces;
}

void assemble(const project::Source& source, const Pieces& pieces, store::Landing& landing) {
  engine::Version& version = landing.version;
  std::optional<std::set<std::string>> partitions;
  std::map<std::string_view, std::size_t> first_with_part;
  for (const Piece& piece : pieces) {
    store::LandedFile& file = landing.files.emplace_back(piece.path, piece.digest);
    if (!piece.part) continue;
    file.rows = piece.rows;
    file.first_row = piece.first_row;
    const auto [first, is_new] = first_with_part.try_emplace(piece.part->file, landing.files.size() - 1);
    if (!is_new) {
      std::tie(file.part, file.shape) = std::tie(landing.files[first->second].part, landing.files[first->second].shape);
      continue;
    }
    file.part = version.parts.size();
    file.shape = std::ranges::find(landing.shapes, piece.shape) - landing.shapes.begin();
    if (file.shape == landing.shapes.size()) landing.shapes.push_back(piece.shape);
    version.parts.push_back(*piece.part);
    if (!std::ranges::equal(piece.shape, version.schema, {}, &store::PartColumn::column)) {
      version.parts.back().row_sum.reset();
      version.mixed = true;
    }
    if (!source.in_place) continue;
    std::set<std::string> own;
    for (const store::PartColumn& held : piece.shape) {
      if (held.partition) own.insert(held.column.name);
    }
    if (partitions && own != *partitions) {
      throw file_fault(
          source, Code::InvalidValue, piece.path, 0,
          fmt("its partition folders are not those of {}, so the files cannot be left in place; remove `in_place`",
              pieces[0].path));
    }
    version.hive = !own.empty();
    partitions = std::move(own);
  }
  // Each part holds these as numbers or as text, as its own values allow.
  version.mixed |=
      std::ranges::any_of(version.schema, [](const auto& column) { return column.type.contains("HUGEINT"); });
}

std::vector<engine::Part> parts_beyond(const engine::Version& version, const engine::Version& other) {
  std::set<std::pair<std::string_view, Digest>> shared;
  for (const engine::Part& part : other.parts) shared.emplace(part.file, part.digest);
  std::vector<engine::Part> parts;
  std::ranges::copy_if(version.parts, std::back_inserter(parts),
                       [&](const engine::Part& part) { return !shared.contains({part.file, part.digest}); });
  return parts;
}

void count_rows(const store::Landing* last, store::Landing& landing, std::int64_t moved) {
  const store::Landing none;
  const store::Landing& before = last != nullptr ? *last : none;
  const std::int64_t added = engine::Version{.parts = parts_beyond(landing.version, before.version)}.rows() - moved;
  landing.rows_added = before.rows_added + added;
  landing.rows_removed = before.rows_removed + added + before.version.rows() - landing.version.rows();
}

}  // namespace headrace::sources
