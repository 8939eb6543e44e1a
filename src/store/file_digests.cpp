#include "store/file_digests.hpp"

#include <algorithm>
#include <chrono>

#include "base/cache_file.hpp"
#include "base/record.hpp"

namespace headrace::store {
namespace {

bool is_settled(const Stamp& stamp, std::chrono::system_clock::time_point looked) {
  using namespace std::chrono_literals;
  // A time with no fraction comes from a file system that counts whole seconds, or pairs of them.
  const auto tick = stamp.changed % 1'000'000'000 == 0 ? 2000ms : 20ms;
  return std::chrono::nanoseconds(stamp.changed) + tick < looked.time_since_epoch();
}

}  // namespace

FileDigests::FileDigests(fs::path cache) : cache_(std::move(cache)) {
  if (const auto bytes = read_cache(cache_)) known_ = unpack<decltype(known_)>(*bytes);
}

std::optional<Digest> FileDigests::digest(const std::string& path) {
  const Look look = Look::at(path);
  if (!look.stamp) return std::nullopt;
  if (const auto digest = known(path, *look.stamp)) return digest;
  const Digest digest = digest_of_file(path);
  learn(path, look, digest);
  return digest;
}

FileDigests::Look FileDigests::Look::at(const std::string& path) {
  const auto time = std::chrono::system_clock::now();
  const auto stamp = stamp_of(path);
  return {stamp, stamp && is_settled(*stamp, time)};
}

std::optional<Digest> FileDigests::known(const std::string& path, const Stamp& stamp) {
  const std::scoped_lock lock(mutex_);
  const auto found = known_.find(path);
  if (found == known_.end() || found->second.stamp != stamp) return std::nullopt;
  return found->second.digest;
}

void FileDigests::learn(const std::string& path, const Look& look, const Digest& digest) {
  if (look.settled) put(path, {*look.stamp, digest});
}

void FileDigests::vouch(const std::string& path, const Digest& digest) {
  if (const auto stamp = stamp_of(path)) put(path, {*stamp, digest});
}

std::optional<Digest> FileDigests::reread(const std::string& path) {
  forget(path);
  return digest(path);
}

void FileDigests::forget(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  changed_ |= known_.erase(path) > 0;
}

void FileDigests::forget_missing() {
  const std::scoped_lock lock(mutex_);
  changed_ |= std::erase_if(known_, [](const auto& entry) { return !stamp_of(entry.first); }) > 0;
}

void FileDigests::put(const std::string& path, const Known& known) {
  const std::scoped_lock lock(mutex_);
  known_[path] = known;
  changed_ = true;
}

void FileDigests::save() {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(changed_, false)) write_cache(cache_, pack(known_));
}

}  // namespace headrace::store
