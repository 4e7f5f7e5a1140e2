#include "report/status_line.hpp"

#include "report/text_format.hpp"

#include <fmt/core.h>

#include <sys/ioctl.h>
#include <unistd.h>

#include <utility>

namespace clarify::report {

using namespace std::chrono_literals;

void StatusLine::show(std::string_view status) {
  Clock::time_point now = Clock::now();
  if (now < next_)
    return;
  auto seconds = (now - start_) / 1s;
  std::string line = fmt::format("clarify: [{}:{:02}] {}", seconds / 60, seconds % 60, printable(status));
  winsize terminal{};
  isDrawn_ = ioctl(STDERR_FILENO, TIOCGWINSZ, &terminal) == 0 && terminal.ws_col > 0;
  printToStderr(isDrawn_ ? fmt::format("\r{}\033[K", line.substr(0, terminal.ws_col - 1)) : line + '\n');
  next_ = now + (isDrawn_ ? 200ms : 10s);
}

void StatusLine::clear() {
  if (std::exchange(isDrawn_, false))
    printToStderr("\r\033[K");
}

} // namespace clarify::report
