#include "delta/log.hpp"

#include <algorithm>
#include <charconv>
#include <ranges>

#include "base/error.hpp"
#include "base/fmt.hpp"

namespace headrace::delta {
namespace {

constexpr std::size_t kVersionDigits = 20;
constexpr std::size_t kPartDigits = 10;

std::optional<std::int64_t> number_in(std::string_view digits, std::size_t length) {
  std::int64_t number = 0;
  const auto [end, failure] = std::from_chars(digits.begin(), digits.end(), number);
  if (digits.size() != length || end != digits.end() || failure != std::errc() || number < 0) return std::nullopt;
  return number;
}

struct Listing {
  std::map<std::int64_t, fs::path> commits;
  /// By version, and then by the number of parts that each should have.
  std::map<std::pair<std::int64_t, std::int64_t>, std::vector<fs::path>> checkpoints;
  bool has_v2_checkpoint = false;

  void add(const fs::path& file) {
    const std::string name = file.filename();
    const auto version = number_in(std::string_view(name).substr(0, kVersionDigits), kVersionDigits);
    if (!version) return;
    const std::string_view rest = std::string_view(name).substr(kVersionDigits);
    if (rest == ".json") commits[*version] = file;
    constexpr std::string_view kCheckpoint = ".checkpoint.";
    if (!rest.starts_with(kCheckpoint) || !(rest.ends_with(".parquet") || rest.ends_with(".json"))) return;
    const std::string_view form = rest.substr(kCheckpoint.size());
    if (form == "parquet") return checkpoints[{*version, 1}].push_back(file);
    const bool in_parts = form.size() == (2 * (kPartDigits + 1)) + std::string_view("parquet").size();
    const auto parts = in_parts ? number_in(form.substr(kPartDigits + 1, kPartDigits), kPartDigits) : std::nullopt;
    if (parts) return checkpoints[{*version, *parts}].push_back(file);
    has_v2_checkpoint = true;
  }
};

Listing list(const fs::path& table) {
  Listing listing;
  if (fs::is_directory(table / "_delta_log")) {
    for (const fs::directory_entry& file : fs::directory_iterator(table / "_delta_log")) listing.add(file.path());
  }
  // Its writer may have failed, or be at work.
  std::erase_if(listing.checkpoints, [](const auto& entry) { return std::ssize(entry.second) != entry.first.second; });
  return listing;
}

}  // namespace

Segment find_segment(const fs::path& table, std::optional<std::int64_t> version) {
  const Listing listing = list(table);
  const std::int64_t newest = std::max(listing.commits.empty() ? -1 : listing.commits.rbegin()->first,
                                       listing.checkpoints.empty() ? -1 : listing.checkpoints.rbegin()->first.first);
  if (newest < 0) throw Error(Code::SourceMissing, "no Delta table is there; name the folder that holds _delta_log");
  if (version > newest)
    throw Error(Code::SourceMissing, fmt("the table has no version {}; its newest is {}", *version, newest));

  Segment segment{.version = version.value_or(newest)};
  std::int64_t next = 0;
  for (const auto& [key, files] : listing.checkpoints) {
    if (key.first > segment.version) break;
    segment.checkpoint = files;
    next = key.first + 1;
  }
  std::ranges::sort(segment.checkpoint);
  for (; next <= segment.version; ++next) {
    const auto commit = listing.commits.find(next);
    if (commit != listing.commits.end()) {
      segment.commits.push_back(commit->second);
    } else if (listing.has_v2_checkpoint) {
      throw Error(Code::SourceUnsupported, "the table needs the Delta feature v2Checkpoint, which is not supported");
    } else {
      throw Error(Code::SourceMalformed,
                  fmt("version {} cannot be read, because commit {} is not in the log; it may have been cleaned up",
                      segment.version, next));
    }
  }
  const auto own = listing.commits.find(segment.version);
  segment.digest = digest_of_file(own != listing.commits.end() ? own->second : segment.checkpoint.front());
  return segment;
}

}  // namespace headrace::delta
