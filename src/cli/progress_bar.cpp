#include "cli/progress_bar.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>

#include "base/fmt.hpp"
#include "base/grid.hpp"
#include "base/text.hpp"

namespace headrace::cli {
namespace {

constexpr double kQuietSeconds = 0.25;
constexpr std::size_t kBarWidth = 24;

std::size_t terminal_width() {
  winsize size{};
  return ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

void ProgressBar::show(const refresh::Progress& progress) {
  if (!stopwatch_) stopwatch_.emplace();
  const double elapsed = stopwatch_->seconds();
  if (elapsed < kQuietSeconds) return;
  const std::string bar(static_cast<std::size_t>(progress.fraction * kBarWidth), '#');
  const std::string left =
      progress.fraction < 0.01
          ? "time left unknown"
          : rough_duration(std::chrono::duration<double>(elapsed * (1 - progress.fraction) / progress.fraction)) +
                " left";
  const std::string line = fmt("[{:.<{}}] {}/{}, {}  {}", bar, kBarWidth, progress.done, progress.total, left,
                               printable(join(progress.running)));
  std::fputs(fmt("\r{:.{}}\x1b[K", line, terminal_width() - 1).c_str(), stderr);
  is_shown_ = true;
}

void ProgressBar::wipe() {
  if (std::exchange(is_shown_, false)) std::fputs("\r\x1b[K", stderr);
}

}  // namespace headrace::cli
