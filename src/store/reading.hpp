#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>

#include "base/time.hpp"

// What a run keeps about each source that it read. The numbers of these enums are stored, so new values go at the end.
namespace headrace::store {

enum class Fetch : std::uint8_t { Mirror, Full, Window, Stream, Poll, Log, Pushed, Closed, Snapshot, Skip, Refuse };
enum class Link : std::uint8_t { Connected, NotConnected, NotEnabled, Unreachable };
enum class NoData : std::uint8_t { NotConnected, NotEnabled, NeverWritten };

constexpr std::string_view name_of(Fetch fetch) {
  constexpr std::string_view kNames[] = {"mirror", "full",   "window",   "stream", "poll",  "log",
                                         "pushed", "closed", "snapshot", "skip",   "refuse"};
  return kNames[static_cast<int>(fetch)];
}

constexpr std::string_view name_of(Link link) {
  constexpr std::string_view kNames[] = {"connected", "not_connected", "not_enabled", "unreachable"};
  return kNames[static_cast<int>(link)];
}

constexpr std::string_view name_of(NoData reason) {
  constexpr std::string_view kNames[] = {"not_connected", "not_enabled", "never_written"};
  return kNames[static_cast<int>(reason)];
}

/// What is to be done for a source, decided before anything is fetched.
struct SourceAction {
  Fetch fetch = Fetch::Mirror;
  /// In words. Never holds a secret.
  std::string detail;
  /// Expected to be fetched. Nothing where no earlier fetch tells, and for local files.
  std::optional<std::int64_t> bytes;

  auto fields(this auto& self) { return std::tie(self.fetch, self.detail, self.bytes); }
};

/// How a source stood at one moment.
struct Freshness {
  Timestamp at;
  /// When its rows last changed. Nothing if it has no data.
  std::optional<Timestamp> landed_at;
  /// Rows arrive by stream, and not by batch.
  bool streams = false;
  Link link = Link::Connected;
  std::optional<NoData> no_data;
  /// Why it has no data, or no link, in words.
  std::string cause;
  /// It is older than its `stale_after`.
  bool overdue = false;

  [[nodiscard]] std::optional<std::chrono::duration<double>> age() const {
    if (!landed_at) return std::nullopt;
    return at > *landed_at ? at - *landed_at : Timestamp::duration();
  }
  auto fields(this auto& self) {
    return std::tie(self.at, self.landed_at, self.streams, self.link, self.no_data, self.cause, self.overdue);
  }
};

struct Reading {
  std::string source;
  SourceAction action;
  /// Once it has been read.
  std::optional<std::int64_t> fetched_bytes;
  std::optional<Freshness> freshness;

  auto fields(this auto& self) { return std::tie(self.source, self.action, self.fetched_bytes, self.freshness); }
};

}  // namespace headrace::store
