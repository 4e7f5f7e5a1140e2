#include "cli/vendor_run.hpp"

#include "report/reporter.hpp"
#include "support/clock.hpp"

#include <fmt/core.h>

#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <utility>

namespace clarify::cli {
namespace {

using Phase = record::Activity::Phase;
using namespace std::chrono_literals;

/// How long an interrupted run still waits for the streams to be served.
constexpr auto grace = 5s;

std::uint32_t secondsIn(const record::Activity& activity) {
  return std::chrono::nanoseconds(static_cast<std::int64_t>(nowNanoseconds()) - activity.sinceNanoseconds) / 1s;
}

std::string whatOf(const record::Activity& activity) {
  return {activity.what.data(), strnlen(activity.what.data(), activity.what.size())};
}

bool isInterruption(int signal) {
  return signal == SIGINT || signal == SIGTERM || signal == SIGHUP || signal == SIGQUIT;
}

void copyVariable(const char* from, const char* to) {
  if (const char* value = std::getenv(from))
    setenv(to, value, 1);
  else
    unsetenv(to);
}

void showRecorder(const RunFolder& folder, const report::Settings& settings) {
  copyVariable("OCL_ICD_VENDORS", record::vendorsVariable);
  copyVariable("OCL_ICD_FILENAMES", record::filenamesVariable);
  // The program sees all its platforms, so the choice among them stands.
  const char* choice = std::getenv("OCL_ICD_DEFAULT_PLATFORM");
  std::string defaultPlatform = choice != nullptr ? choice : "";
  folder.showPlatform(installedLibrary("libclarify-recorder.so"), settings);
  if (!defaultPlatform.empty())
    setenv("OCL_ICD_DEFAULT_PLATFORM", defaultPlatform.c_str(), 1);
}

} // namespace

VendorRun::VendorRun(Run& run, const report::Settings& settings, bool isJudged, Serve serve)
    : run_(run), serve_(std::move(serve)), board_(record::createBoard(run.folder().path())),
      pool_(capture::ChunkPool::create(record::poolIn(run.folder().path()))),
      listener_(record::listenIn(run.folder().path())) {
  board_->isJudged = isJudged;
  setenv(record::folderVariable, run.folder().path().c_str(), 1);
  showRecorder(run.folder(), settings);
  acceptor_ = std::jthread([this] { accept(); });
}

VendorRun::~VendorRun() {
  endStreams();
  connections_.clear();
  close(listener_);
}

void VendorRun::accept() {
  for (int socket = 0; (socket = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC)) >= 0 || errno != EINVAL;) {
    if (socket < 0) {
      std::this_thread::sleep_for(10ms); // Out of descriptors, until a process ends.
      continue;
    }
    std::scoped_lock lock(mutex_);
    connections_.remove_if([](const Connection& served) { return served.socket < 0; });
    Connection& connection = connections_.emplace_back(socket);
    connection.thread = std::jthread([this, &connection, socket] {
      serve_(socket, pool_);
      std::scoped_lock lock(mutex_);
      close(std::exchange(connection.socket, -1));
    });
  }
}

// What has been sent can still be read. A process that outlives the program goes on unrecorded.
void VendorRun::endStreams() {
  board_->hasEnded = true;
  shutdown(listener_, SHUT_RD);
  acceptor_ = {};
  std::scoped_lock lock(mutex_);
  for (const Connection& connection : connections_)
    shutdown(connection.socket, SHUT_RD);
}

bool VendorRun::isServing() {
  std::scoped_lock lock(mutex_);
  return std::ranges::any_of(connections_, [](const Connection& connection) { return connection.socket >= 0; });
}

const record::Activity* VendorRun::longestWait() const {
  const record::Activity& first =
      *std::ranges::min_element(board_->activities, {}, [](const record::Activity& activity) {
        return std::pair(activity.phase == Phase::Program, activity.sinceNanoseconds.load());
      });
  return first.phase != Phase::Program ? &first : nullptr;
}

void VendorRun::showProgress() {
  status_.clear();
  run_.printFindings();
  std::uint64_t commands = board_->commands;
  std::string text = (board_->isJudged ? "compared " : "recorded ") + report::counted(commands, "command");
  const record::Activity* wait = longestWait();
  bool isSlow = wait != nullptr && secondsIn(*wait) != 0;
  if (isSlow)
    text += fmt::format("; {} has been in {} for {} s", wait->phase == Phase::Judge ? "the replay" : "the driver",
                        report::printable(whatOf(*wait)), secondsIn(*wait));
  // A program that is doing something else has the terminal to itself.
  if (std::exchange(commandsShown_, commands) != commands || isSlow || board_->hasEnded)
    status_.show(text);
}

int VendorRun::runProgram(const std::vector<std::string>& arguments, const std::function<void()>& abandon) {
  int status = cli::runProgram(arguments, run_.signals(), [&] { showProgress(); });
  board_->signal = WIFSIGNALED(status) && board_->crashedElsewhere == 0 ? WTERMSIG(status) : 0;
  if (const record::Activity* wait = longestWait(); wait != nullptr && wait->phase == Phase::Driver)
    board_->stalledSeconds = secondsIn(*wait);
  for (const record::Activity& activity : board_->activities)
    if (activity.phase == Phase::Unrecorded)
      report::submitNotChecked(whatOf(activity) + ": its process ended while the driver was in it");
  endStreams();

  using Clock = std::chrono::steady_clock;
  auto deadline = isInterruption(board_->signal) ? Clock::now() + grace : Clock::time_point::max();
  for (auto nextShow = Clock::now() + 1s; isServing();) {
    constexpr timespec pause{.tv_nsec = 2'000'000};
    if (isInterruption(sigtimedwait(&run_.signals().held(), nullptr, &pause)) || Clock::now() > deadline)
      abandon();
    if (Clock::now() > nextShow) {
      showProgress();
      nextShow = Clock::now() + 1s;
    }
  }
  status_.clear();
  return status;
}

} // namespace clarify::cli
