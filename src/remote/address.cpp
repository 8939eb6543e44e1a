#include "remote/address.hpp"

#include <array>
#include <ctime>
#include <functional>

#include "base/fmt.hpp"
#include "base/percent.hpp"

namespace headrace::remote {
namespace {

/// Replaces each `{name}` and `{name:format}`.
std::string filled(std::string url, std::string_view name,
                   const std::function<std::string(const std::string&)>& value) {
  const std::string opening = '{' + std::string(name);
  for (std::size_t at = 0; (at = url.find(opening, at)) != std::string::npos; ++at) {
    const std::size_t after = at + opening.size();
    const std::size_t close = url.find('}', after);
    if (close == std::string::npos || (close != after && url[after] != ':') || (at > 0 && url[at - 1] == '$')) continue;
    url.replace(at, close + 1 - at, value(close == after ? "" : url.substr(after + 1, close - after - 1)));
  }
  return url;
}

/// `wall` is what the project's clocks show at `instant`.
std::string spelled(std::string format, project::Grain grain, std::time_t wall, std::time_t instant) {
  // strftime would count these seconds in the machine's time zone.
  for (std::size_t at = 0; (at = format.find('%', at)) != std::string::npos; at += 2) {
    if (format.compare(at, 2, "%s") == 0) format.replace(at, 2, fmt("{:02}", instant));
  }
  if (format.empty() && grain == project::Grain::Hour) wall = instant;
  if (format.empty()) format = grain == project::Grain::Hour ? "%FT%TZ" : "%F";
  std::tm fields{};
  ::gmtime_r(&wall, &fields);
  fields.tm_gmtoff = wall - instant;
  std::array<char, 256> buffer{};
  std::string text;
  for (const char letter :
       std::string_view(buffer.data(), std::strftime(buffer.data(), buffer.size(), format.c_str(), &fields)))
    text += letter == ' ' || letter == '+' ? percent_encoded({&letter, 1}) : std::string(1, letter);
  return text;
}

}  // namespace

std::string address_for(const project::Remote& remote, const Window& window, Interval partition) {
  const auto at = [&](Interval start, std::time_t seconds_before) {
    return [&, start, seconds_before](const std::string& format) {
      return spelled(format, remote.grain, (std::time_t{start} * 3600) - seconds_before,
                     std::chrono::system_clock::to_time_t(window.start(start)) - seconds_before);
    };
  };
  const Interval next = window.calendar.next(partition);
  return filled(filled(filled(remote.location, "from", at(partition, 0)), "to", at(next, 0)), "last", at(next, 1));
}

std::string address_after(const project::Remote& remote, const std::string& bookmark) {
  return filled(remote.location, "bookmark", [&](const std::string&) { return percent_encoded(bookmark); });
}

}  // namespace headrace::remote
