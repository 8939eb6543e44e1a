#include "engine/change.hpp"

#include <algorithm>
#include <set>

namespace headrace::engine {
namespace {

std::vector<Part> parts_beyond(const Version& version, const Version& other) {
  std::multiset<Digest> spare;
  for (const Part& part : other.parts) spare.insert(identity_of(part, other));
  std::vector<Part> parts;
  for (const Part& part : version.parts) {
    if (part.rows > 0 && spare.extract(identity_of(part, version)).empty()) parts.push_back(part);
  }
  return parts;
}

}  // namespace

std::int64_t Change::rows() const {
  return Version{.parts = added}.rows() + Version{.parts = removed}.rows();
}

Digest identity_of(const Part& part, const Version& version) {
  Hasher hasher;
  hasher.add(part.digest).add(version.hive ? part.file : "");
  for (const Part& list : part.deletions) hasher.add(list.digest);
  return hasher.finish();
}

Change change_between(const Version& before, const Version& after) {
  if (before.content() == after.content()) return {};
  Change change{parts_beyond(after, before), parts_beyond(before, after)};
  const Version removed{.parts = change.removed};
  const auto compacted =
      std::ranges::find_if(change.added, [rows = removed.rows(), sum = removed.row_sum()](const Part& part) {
        return sum && part.rows == rows && part.row_sum == sum;
      });
  if (compacted != change.added.end()) {
    change.added.erase(compacted);
    change.removed.clear();
  }
  return change;
}

}  // namespace headrace::engine
