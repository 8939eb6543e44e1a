#include "sources/profile.hpp"

#include <algorithm>

namespace headrace::sources {

Profile Profile::under(const ReadingOptions& options) {
  Profile profile;
  const auto rule_out = [&](Spelling spelling, std::uint8_t kinds) { profile.as[spelling].kinds &= ~kinds; };
  if (options.decimal_mark)
    rule_out(options.decimal_mark == '.' ? kCommaOrMonthFirst : kPointOrDayFirst, kind::kNumber);
  // A format for dates also tells the order in timestamps, and the other way round.
  const std::string format = options.date_format + options.timestamp_format;
  const std::size_t day = std::min(format.find("%d"), format.find("%-d"));
  const std::size_t month = std::min(format.find("%m"), format.find("%-m"));
  if (day != format.npos && month != format.npos && format.find("%Y") > 0) {
    rule_out(day < month ? kCommaOrMonthFirst : kPointOrDayFirst, kind::kMoment);
  }
  return profile;
}

void Profile::add(std::string_view cell) {
  filled = true;
  const std::string_view text = trimmed(cell);
  if (!text.empty())
    add(text, kPointOrDayFirst, read_scalar(text, kPointOrDayFirst, pooled ? (*pooled)[0] : as[0].kinds));
}

void Profile::add(std::string_view text, Spelling spelling, const Scalar& scalar) {
  sources::add(as[spelling], scalar.evidence);
  Evidence& rest = as[other(spelling)];
  if (scalar.neutral && scalar.evidence.kinds != 0) return sources::add(rest, scalar.evidence);
  rest.traits |= trait::kValue;
  const std::uint8_t open = pooled ? (*pooled)[other(spelling)] : rest.kinds;
  if (open == 0) return;
  const Scalar second = read_scalar(text, other(spelling), open);
  plain_text |= (second.evidence.kinds | scalar.evidence.kinds) == 0;
  sources::add(rest, second.evidence);
  if (second.evidence.kinds == 0 || scalar.evidence.kinds == 0) return;
  two_readings = true;
  comma |= text.contains(',');
}

void Profile::add(const Profile& more) {
  sources::add(as[0], more.as[0]);
  sources::add(as[1], more.as[1]);
  two_readings |= more.two_readings;
  comma |= more.comma;
  plain_text |= more.plain_text;
  filled |= more.filled;
}

}  // namespace headrace::sources
