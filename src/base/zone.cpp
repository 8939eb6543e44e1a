#include "base/zone.hpp"

#include <unicode/basictz.h>
#include <unicode/strenum.h>
#include <unicode/tztrans.h>

#include "base/error.hpp"
#include "base/fmt.hpp"

namespace headrace {
namespace {

using std::chrono::milliseconds;

UDate date_of(Timestamp time) {
  return static_cast<UDate>(std::chrono::floor<milliseconds>(time).time_since_epoch().count());
}

}  // namespace

struct Zone::Rules {
  std::unique_ptr<icu::TimeZone> zone;
};

Zone::Zone(std::string_view name) {
  if (name == "UTC") return;
  rules_ = std::make_shared<Rules>(
      std::unique_ptr<icu::TimeZone>(icu::TimeZone::createTimeZone(icu::UnicodeString::fromUTF8(name))));
  if (*rules_->zone == icu::TimeZone::getUnknown()) throw Error(Code::InvalidValue, fmt("unknown timezone '{}'", name));
}

std::vector<std::string> Zone::names() {
  UErrorCode status = U_ZERO_ERROR;
  const std::unique_ptr<icu::StringEnumeration> all(icu::TimeZone::createEnumeration(status));
  std::vector<std::string> names;
  while (const char* name = all->next(nullptr, status)) names.emplace_back(name);
  return names;
}

std::string Zone::rules_version() {
  std::array<std::uint8_t, U_MAX_VERSION_LENGTH> version{};
  u_getVersion(version.data());
  return fmt("{}.{}", version[0], version[1]);
}

milliseconds Zone::offset_at(Timestamp time) const {
  std::int32_t standard = 0;
  std::int32_t summer = 0;
  UErrorCode status = U_ZERO_ERROR;
  if (rules_) rules_->zone->getOffset(date_of(time), 0, standard, summer, status);
  return milliseconds(standard + summer);
}

WallTime Zone::to_local(Timestamp time) const {
  return WallTime(time.time_since_epoch() + offset_at(time));
}

Timestamp Zone::to_sys(WallTime time) const {
  const Timestamp as_if_utc(time.time_since_epoch());
  const Timestamp by_old_offset = as_if_utc - offset_at(as_if_utc - std::chrono::days(1));
  const Timestamp by_new_offset = as_if_utc - offset_at(as_if_utc + std::chrono::days(1));
  for (const Timestamp moment : {by_old_offset, by_new_offset}) {
    if (to_local(moment) == time) return moment;
  }
  icu::TimeZoneTransition skip;
  dynamic_cast<const icu::BasicTimeZone&>(*rules_->zone).getPreviousTransition(date_of(by_old_offset), 1, skip);
  return Timestamp(milliseconds(static_cast<std::int64_t>(skip.getTime())));
}

}  // namespace headrace
