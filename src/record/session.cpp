#include "record/session.hpp"

#include "capture/chunk_pool.hpp"
#include "capture/writer.hpp"
#include "record/crash_witness.hpp"
#include "record/probe.hpp"
#include "report/reporter.hpp"
#include "report/settings.hpp"
#include "support/clock.hpp"

#include <fmt/core.h>

#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#include <map>
#include <system_error>
#include <utility>

namespace clarify::record::session {
namespace {

/// The bits of an id above these hold the number of its process.
constexpr int counterBits = 40;

ino_t inodeOf(int descriptor) {
  struct stat status{};
  return fstat(descriptor, &status) == 0 && S_ISSOCK(status.st_mode) ? status.st_ino : 0;
}

struct Stream {
  explicit Stream(const std::filesystem::path& folder)
      : board(openBoard(folder)), socket(connectIn(folder)), inode(inodeOf(socket)), number(board->processes++),
        writer([this, send = capture::descriptorSink(socket)](auto bytes) { requireOurs(), send(bytes); },
               capture::Writer::Form::Live, capture::ChunkPool::open(poolIn(folder))) {}
  Stream(const Stream&) = delete;
  ~Stream() {
    if (inodeOf(socket) == inode)
      close(socket);
  }

  /// The program may have closed the descriptor, and been given its number for a file of its own.
  void requireOurs() const {
    if (inodeOf(socket) != inode)
      throw std::runtime_error("the program closed the recorder's descriptor");
  }

  std::shared_ptr<Board> board;
  int socket;
  ino_t inode;
  std::uint64_t number;
  capture::Writer writer;
  std::uint64_t ids = 0;
  std::map<report::CallSite, capture::Id> sites;
  std::map<cl_device_id, capture::Id> devices;
};

std::recursive_mutex mutex;
std::optional<Stream> stream;
bool hasConnected = false;
/// Why the stream has closed, until that has been reported.
std::string breakage;

void breakOff(const std::exception& error) {
  enter(Activity::Phase::Program);
  stream.reset();
  report::submitNotChecked(fmt::format("the rest of a process's commands: {}", error.what()));
}

void guarded(auto&& action) {
  try {
    if (stream)
      action(*stream);
  } catch (const std::runtime_error& error) {
    breakOff(error);
  }
}

/// The child would write into its parent's stream, of objects that only the parent's driver can use.
void leaveInChild() {
  new (&mutex) std::recursive_mutex;
  stream.reset();
  breakage = "the commands of a process that was forked from one that already used OpenCL";
}

} // namespace

Lock lock() { return Lock(mutex); }

bool isOpen() {
  if (!breakage.empty())
    report::submitNotChecked(std::exchange(breakage, {}));
  if (const char* folder = std::exchange(hasConnected, true) ? nullptr : std::getenv(folderVariable)) {
    pthread_atfork(nullptr, nullptr, leaveInChild);
    try {
      stream.emplace(folder);
    } catch (const std::system_error& error) {
      breakOff(error);
    }
  }
  return stream.has_value();
}

bool isJudged() { return stream && stream->board->isJudged; }

bool isNarrowed() { return !report::processSettings().filter.selectsAll(); }

capture::Id newId() { return stream ? stream->number << counterBits | ++stream->ids : 0; }

capture::Id idOf(report::CallSite site) {
  if (!stream || site == report::CallSite::Unknown)
    return 0;
  auto [known, isNew] = stream->sites.try_emplace(site, newId());
  capture::Id id = known->second;
  if (isNew)
    write(capture::Site{id, report::callStackOf(site)});
  return id;
}

capture::Id idOf(cl_device_id device) {
  if (!stream)
    return 0;
  auto [known, isNew] = stream->devices.try_emplace(device, newId());
  capture::Id id = known->second;
  if (isNew) {
    const devices::Description& description = descriptionOf(device);
    write(capture::Device{id, description.text("CL_PLATFORM_NAME"), description.text("CL_PLATFORM_VERSION"),
                          description.text("CL_DEVICE_NAME"), description.text("CL_DRIVER_VERSION"),
                          devices::toJson(description)});
  }
  return id;
}

capture::Contents store(std::span<const std::byte> bytes) {
  capture::Contents contents;
  guarded([&](Stream& open) { contents = open.writer.store(bytes); });
  return contents;
}

void write(const capture::Record& record) {
  guarded([&](Stream& open) { open.writer.write(record); });
}

void flush() {
  guarded([](Stream& open) { open.writer.flush(); });
}

capture::Answer awaitAnswer() {
  auto answer = capture::Answer::Proceed;
  guarded([&](Stream& open) {
    if (TEMP_FAILURE_RETRY(read(open.socket, &answer, sizeof answer)) != sizeof answer)
      throw std::runtime_error("the replay has stopped");
  });
  return answer;
}

void enter(Activity::Phase phase, std::string_view what) {
  if (!stream)
    return;
  phase == Activity::Phase::Program ? crash_witness::endCommand() : crash_witness::beginCommand();
  if (const std::int32_t crashed = stream->board->crashedElsewhere; crashed != 0 && crashed != getpid())
    stream->board->crashedElsewhere = 0;
  Activity& activity = stream->board->activities[stream->number % stream->board->activities.size()];
  activity.what[what.copy(activity.what.data(), activity.what.size() - 1)] = 0;
  activity.sinceNanoseconds = nowNanoseconds();
  activity.phase = phase;
}

void countCommand() {
  if (stream)
    ++stream->board->commands;
}

void noteCrashElsewhere() {
  if (stream)
    stream->board->crashedElsewhere = getpid();
}

} // namespace clarify::record::session
