#include "store/releases.hpp"

#include <charconv>

#include "base/fmt.hpp"
#include "base/record.hpp"

namespace headrace::store {
namespace {

std::vector<Release> select(const Catalog& catalog, std::string_view condition, std::string_view limit,
                            Parameters parameters) {
  std::vector<Release> releases;
  for (const Row& row : catalog.database.query(fmt("SELECT record, major, minor, files FROM releases WHERE project = "
                                                   "$1 AND {} ORDER BY major DESC, minor DESC {}",
                                                   condition, limit),
                                               parameters)) {
    Release& release = releases.emplace_back(unpack<Release>(row.text(0)));
    release.number = {row.number(1), row.number(2)};
    release.files = Digest::from_hex(row.text(3));
  }
  return releases;
}

[[noreturn]] void refuse_unknown(std::string_view text) {
  throw Error(Code::UnknownRelease, fmt("there is no release '{}'; `headrace releases` lists them", text));
}

}  // namespace

std::string ReleaseNumber::text() const {
  return fmt("{}.{}", major, minor);
}

ReleaseNumber ReleaseNumber::of(std::string_view text) {
  ReleaseNumber number;
  const char* dot = std::from_chars(text.begin(), text.end(), number.major).ptr;
  if (dot != text.end()) std::from_chars(dot + 1, text.end(), number.minor);
  if (number.text() != text) refuse_unknown(text);
  return number;
}

void put_release(const Catalog& catalog, const Release& release) {
  catalog.database.execute(
      "INSERT INTO releases VALUES ($1, $2, $3, $4, $5)",
      {catalog.project, release.number.major, release.number.minor, release.files.hex(), Bytes{pack(release)}});
}

std::optional<Release> newest_release(const Catalog& catalog, std::optional<std::int64_t> major) {
  std::vector<Release> found =
      select(catalog, major ? "major = $2" : "major > $2", "LIMIT 1", {catalog.project, major.value_or(0)});
  return found.empty() ? std::nullopt : std::optional(std::move(found.front()));
}

Release load_release(const Catalog& catalog, ReleaseNumber number) {
  std::vector<Release> found =
      select(catalog, "major = $2 AND minor = $3", "", {catalog.project, number.major, number.minor});
  if (found.empty()) refuse_unknown(number.text());
  return std::move(found.front());
}

std::vector<Release> releases_after(const Catalog& catalog, ReleaseNumber number) {
  return select(catalog, "(major, minor) > ($2, $3)", "", {catalog.project, number.major, number.minor});
}

std::optional<ReleaseNumber> checked_out(const Catalog& catalog, std::string_view folder) {
  return catalog.database
      .first("SELECT major, minor FROM checkouts WHERE project = $1 AND folder = $2", {catalog.project, folder})
      .transform([](const Row& row) { return ReleaseNumber{row.number(0), row.number(1)}; });
}

void set_checked_out(const Catalog& catalog, std::string_view folder, ReleaseNumber number) {
  catalog.database.execute(
      "INSERT INTO checkouts VALUES ($1, $2, $3, $4) ON CONFLICT (project, folder) DO UPDATE SET major = $3, minor = "
      "$4 WHERE (checkouts.major, checkouts.minor) < ($3, $4)",
      {catalog.project, folder, number.major, number.minor});
}

}  // namespace headrace::store
