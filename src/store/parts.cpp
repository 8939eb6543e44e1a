#include "store/parts.hpp"

#include <algorithm>

#include "base/fmt.hpp"

namespace headrace::store {

fs::path Parts::new_path(const RunId& run) {
  return folder_ / fmt("{}-{}.parquet", run.text, ++count_);
}

void Parts::adopt(const engine::Part& part) {
  digests_.vouch(path(part), part.digest);
}

void Parts::discard(const engine::Part& part) {
  digests_.forget(path(part));
  std::error_code left_to_collection;
  fs::remove(path(part), left_to_collection);
}

bool Parts::intact(const engine::Part& part) {
  // As text, since building a path costs as much as asking the file system about it.
  return digests_.digest(part.in_place() ? part.file : folder_.native() + '/' + part.file) == part.digest;
}

bool Parts::intact(const engine::Version& version) {
  return std::ranges::all_of(version.parts, [this](const engine::Part& part) {
    return intact(part) && (part.deletions.empty() || intact(part.deletions.front()));
  });
}

bool Parts::reread(const engine::Part& part) {
  return digests_.reread(path(part)) == part.digest;
}

}  // namespace headrace::store
