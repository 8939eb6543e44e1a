#include "engine/version.hpp"

#include <algorithm>

#include "base/fmt.hpp"
#include "base/text.hpp"
#include "engine/quote.hpp"

namespace headrace::engine {

// A collation is no part of a cast, and NULL is no type that one can name.
std::string cast_sql(const std::string& value, const Column& column) {
  if (column.untyped()) return "NULL";
  if (column.collated()) return fmt("CAST({} AS VARCHAR) COLLATE {}", value, column.type.substr(kCollatedText.size()));
  return fmt("CAST({} AS {})", value, column.type);
}

const Column* find_column(const Schema& schema, std::string_view name) {
  const auto found = std::ranges::find(schema, lower(name), [](const Column& column) { return lower(column.name); });
  return found == schema.end() ? nullptr : &*found;
}

std::vector<std::string> names_of(const Schema& schema) {
  std::vector<std::string> names(schema.size());
  std::ranges::transform(schema, names.begin(), &Column::name);
  return names;
}

std::vector<std::string> schema_changes(const Schema& before, const Schema& after) {
  std::vector<std::string> changes;
  if (before == after) return changes;
  for (const Column& column : after) {
    const Column* old = find_column(before, column.name);
    if (old == nullptr) {
      changes.push_back(fmt("gained column {} {}", column.name, column.type));
    } else if (old->type != column.type) {
      changes.push_back(fmt("column {} went from {} to {}", column.name, old->type, column.type));
    }
  }
  for (const Column& column : before) {
    if (find_column(after, column.name) == nullptr) changes.push_back("lost column " + column.name);
  }
  return changes;
}

std::int64_t Version::rows() const {
  std::int64_t total = 0;
  for (const Part& part : parts) total += part.rows;
  return total;
}

VersionId Version::id() const {
  Hasher hasher;
  hasher.add(digest_of(schema));
  for (const Part& part : parts) hasher.add(part.file).add(part.digest);
  return {hasher.finish()};
}

std::optional<Digest> Version::row_sum() const {
  Digest sum;
  for (const Part& part : parts) {
    if (!part.row_sum) return std::nullopt;
    sum += *part.row_sum;
  }
  return sum;
}

std::optional<Digest> Version::row_digest() const {
  return row_sum().transform(
      [this](const Digest& sum) { return Hasher().add(digest_of(schema)).add(rows()).add(sum).finish(); });
}

Digest Version::content() const {
  if (const auto digest = row_digest()) return *digest;
  Digest sum;
  for (const Part& part : parts) sum += Hasher().add(part.digest).add(hive ? part.file : "").finish();
  return Hasher().add(digest_of(schema)).add(sum).finish();
}

Version Version::with(std::vector<Part> other_parts) const {
  return {schema, std::move(other_parts), mixed, hive};
}

void Version::append(const Version& other) {
  parts.append_range(other.parts);
  mixed |= other.mixed;
}

Digest digest_of(const Schema& schema) {
  Hasher hasher;
  for (const Column& column : schema) hasher.add(column.name).add(column.type);
  return hasher.finish();
}

std::string scan_sql(const Version& version, const std::filesystem::path& folder) {
  std::vector<std::string> columns;
  for (const Column& column : version.schema) {
    const std::string name = quote_name(column.name);
    if (version.parts.empty()) {
      columns.push_back(fmt("{} AS {}", cast_sql("NULL", column), name));
    } else if (column.encoded || version.mixed || version.hive) {
      columns.push_back(fmt("{} AS {}", cast_sql("part." + name, column), name));
    } else {
      columns.push_back(name);
    }
  }
  if (version.parts.empty()) return fmt("SELECT {} WHERE false", join(columns));

  std::vector<std::string> files;
  files.reserve(version.parts.size());
  for (const Part& part : version.parts) files.push_back(quote_file(folder / part.file));
  const std::string rows =
      fmt("read_parquet([{}], {}{})", join(files),
          version.hive ? "hive_partitioning = true, hive_types_autocast = false" : "hive_partitioning = false",
          version.mixed ? ", union_by_name = true" : "");
  if (!version.mixed) return fmt("SELECT {} FROM {} AS part", join(columns), rows);
  // A column may be in none of these parts.
  std::vector<std::string> blanks = names_of(version.schema);
  for (std::string& name : blanks) name = "NULL AS " + quote_name(name);
  return fmt("SELECT {} FROM (FROM {} UNION ALL BY NAME SELECT {} WHERE false) AS part", join(columns), rows,
             join(blanks));
}

}  // namespace headrace::engine
