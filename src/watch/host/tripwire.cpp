#include "watch/host/tripwire.hpp"

#include "report/reporter.hpp"
#include "watch/call.hpp"
#include "watch/host/heap.hpp"
#include "watch/host/interruption.hpp"

#include <fcntl.h>
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <list>
#include <system_error>
#include <utility>

namespace clarify::watch {
namespace {

using Importance = Tripwire::Importance;
using Trigger = Tripwire::Trigger;

/// Ignored by default and passed on silently by debuggers, so a stray one does no harm.
constexpr int touchSignal = SIGURG;
/// An armed watchpoint slows each context switch, so none outlives this many OpenCL calls.
constexpr std::uint64_t lifetimeCalls = 4096;
constexpr std::size_t watchpointsPerThread = 4;

/// The widest aligned word around a byte of a row that lies within that row.
Region wordAt(const Region& bytes, std::uint64_t row, std::uint64_t offset) {
  Region whole(bytes.rowStart(row), bytes.rowBytes());
  for (std::uint64_t length = HW_BREAKPOINT_LEN_8;; length /= 2)
    if (Region word((whole.start() + offset) & -length, length); whole.covers(word))
      return word;
}

/// Why the system allows no watchpoints, once it has said so.
int refusal = 0;

/// A perf event that counts the touches of one word by this thread.
class Counter {
public:
  Counter() = default;
  Counter(const Counter&) = delete;
  /// The program may have closed the descriptor, and been given its number for a file of its own.
  ~Counter() {
    if (std::uint64_t id = 0; file_ >= 0 && ioctl(file_, PERF_EVENT_IOC_ID, &id) == 0 && id == id_)
      close(file_);
  }

  /// With no `leader`, each touch raises the signal. A follower counts only while its leader is enabled.
  bool open(const Region& word, unsigned type, const Counter* leader) {
    perf_event_attr attributes{.type = PERF_TYPE_BREAKPOINT, .size = sizeof attributes};
    attributes.bp_type = type;
    attributes.bp_addr = word.start();
    attributes.bp_len = word.span();
    attributes.sample_period = leader == nullptr ? 1 : 0;
    attributes.exclude_kernel = attributes.exclude_hv = 1;
    file_ = static_cast<int>(
        syscall(SYS_perf_event_open, &attributes, 0, -1, leader != nullptr ? leader->file_ : -1, PERF_FLAG_FD_CLOEXEC));
    if (file_ < 0 && errno != ENOSPC && errno != EMFILE)
      refusal = errno;
    if (file_ < 0 || ioctl(file_, PERF_EVENT_IOC_ID, &id_) != 0)
      return false;
    f_owner_ex owner{.type = F_OWNER_TID, .pid = gettid()};
    return leader != nullptr || (fcntl(file_, F_SETOWN_EX, &owner) == 0 && fcntl(file_, F_SETSIG, touchSignal) == 0 &&
                                 fcntl(file_, F_SETFL, O_ASYNC) == 0);
  }

  int file() const { return file_; }
  bool hasCounted() const {
    std::uint64_t count = 0;
    return file_ >= 0 && read(file_, &count, sizeof count) > 0 && count != 0;
  }

private:
  int file_ = -1;
  std::uint64_t id_ = 0;
};

struct Watchpoint {
  Tripwire* wire;
  Trigger trigger;
  Importance importance;
  pthread_t thread;
  std::uint64_t expiry;
  Counter touches;
  Counter writes;

  std::size_t registers() const { return trigger == Trigger::ReadOrWrite ? 2 : 1; }
  bool isOfThisThread() const { return pthread_equal(thread, pthread_self()) != 0; }
};

[[clang::no_destroy]] std::list<Watchpoint> watchpoints; ///< Oldest first.
std::uint64_t calls = 0;
thread_local bool hasMuted = false;

} // namespace

class Watchpoints {
public:
  static bool add(Tripwire& wire, const Region& word, Trigger trigger, Importance importance) {
    std::list<Watchpoint> added;
    Watchpoint& point = added.emplace_back(&wire, trigger, importance, pthread_self(), calls + lifetimeCalls);
    if (!makeRoom(point) ||
        !point.touches.open(word, trigger == Trigger::Write ? HW_BREAKPOINT_W : HW_BREAKPOINT_RW, nullptr) ||
        (trigger == Trigger::ReadOrWrite && !point.writes.open(word, HW_BREAKPOINT_W, &point.touches)))
      return false;
    watchpoints.splice(watchpoints.end(), added);
    ++wire.watchpoints_;
    return true;
  }

  static void removeIf(auto&& condition) {
    watchpoints.remove_if([&](const Watchpoint& point) {
      bool goes = condition(point);
      point.wire->watchpoints_ -= goes ? 1 : 0;
      return goes;
    });
  }

  /// False if the program uses the signal itself, or this thread blocks it.
  static bool canHear() {
    [[maybe_unused]] static const int registered =
        pthread_atfork(nullptr, nullptr, [] { removeIf([](const Watchpoint&) { return true; }); });
    sigset_t blocked;
    struct sigaction action{};
    if (pthread_sigmask(SIG_BLOCK, nullptr, &blocked) != 0 || sigismember(&blocked, touchSignal) != 0 ||
        sigaction(touchSignal, nullptr, &action) != 0)
      return false;
    if (action.sa_handler != SIG_DFL)
      return action.sa_sigaction == onSignal;
    action.sa_sigaction = onSignal;
    action.sa_flags = SA_SIGINFO | SA_RESTART | SA_NODEFER;
    return sigaction(touchSignal, &action, nullptr) == 0;
  }

private:
  static bool makeRoom(const Watchpoint& wanted) {
    while (true) {
      std::size_t used = 0;
      const Watchpoint* least = nullptr;
      for (const Watchpoint& point : watchpoints) {
        if (!point.isOfThisThread())
          continue;
        used += point.registers();
        least = least == nullptr || point.importance < least->importance ? &point : least;
      }
      if (used + wanted.registers() <= watchpointsPerThread)
        return true;
      if (least->importance > wanted.importance)
        return false;
      removeIf([&](const Watchpoint& point) { return &point == least; });
    }
  }

  /// The signal comes straight after an instruction that touched the program's own data, never in the middle of the
  /// allocator or of us, so the handler may do what a function called there could.
  static void onSignal(int, siginfo_t* signal, void* context) {
    if (signal->si_code != POLL_IN)
      return;
    int error = errno;
    Interruption interruption(context);
    if (Call::inProgress() || Lock::heldByThisThread() || interruption.isInClarify()) {
      hasMuted = true;
      ioctl(signal->si_fd, PERF_EVENT_IOC_DISABLE, 0);
    } else {
      Lock lock;
      fire(signal->si_fd, interruption);
    }
    errno = error;
  }

  static void fire(int file, const Interruption& interruption) {
    auto point = std::find_if(watchpoints.begin(), watchpoints.end(), [&](const Watchpoint& candidate) {
      return candidate.touches.file() == file && candidate.isOfThisThread();
    });
    if (point == watchpoints.end())
      return;
    Tripwire& wire = *point->wire;
    // The C library's string functions read whole vectors, past what they were asked for; and an allocator that we do
    // not track may be recycling the memory.
    if (interruption.isInCLibrary() &&
        (!heap::isTracked() || point->importance == Importance::Spare || !interruption.hasArgumentIn(wire.bytes_))) {
      // Removing the watchpoint would call the allocator. It goes when the next OpenCL call returns.
      ioctl(file, PERF_EVENT_IOC_DISABLE, 0);
      point->expiry = 0;
      watchpoints.splice(watchpoints.begin(), watchpoints, point);
      return;
    }
    bool wrote = point->trigger == Trigger::Write || point->writes.hasCounted();
    auto onTouch = std::move(wire.onTouch_);
    wire.disarm();
    onTouch({report::captureInterruptedSite(interruption.instruction()), wrote, interruption.isCopying()});
  }
};

void Tripwire::arm(const Region& bytes, Trigger trigger, Importance importance,
                   std::function<void(const Touch&)> onTouch) {
  disarm();
  if (bytes.empty() || !Interruption::isSupported || refusal != 0 || !Watchpoints::canHear())
    return;
  heap::watchBlock(bytes.start());
  bytes_ = bytes;
  onTouch_ = std::move(onTouch);
  if (Watchpoints::add(*this, wordAt(bytes, 0, 0), trigger, importance) && bytes.span() > HW_BREAKPOINT_LEN_8) {
    // Off the middle, which in a picture is the edge of a row.
    Watchpoints::add(*this, wordAt(bytes, bytes.rowCount() / 2, bytes.rowBytes() * 4 / 11), trigger, Importance::Spare);
    Watchpoints::add(*this, wordAt(bytes, bytes.rowCount() - 1, bytes.rowBytes() - 1), trigger, Importance::Spare);
  }
  if (refusal != 0)
    report::submit(
        {.check = Check::HostPointer,
         .severity = report::Severity::Note,
         .blame = report::Blame::Nobody,
         .message = "the host's reads of memory cannot be watched: perf_event_open: " +
                    std::generic_category().message(refusal),
         .advice =
             "allow hardware watchpoints: sysctl kernel.perf_event_paranoid=2, and in a container --cap-add PERFMON"});
}

void Tripwire::disarm() {
  if (isArmed())
    Watchpoints::removeIf([&](const Watchpoint& point) { return point.wire == this; });
}

void Tripwire::disarmWithin(const Region& bytes) {
  std::vector<Tripwire*> within;
  for (const Watchpoint& point : watchpoints)
    if (point.wire->bytes_.overlaps(bytes))
      within.push_back(point.wire);
  for (Tripwire* wire : within)
    wire->disarm();
}

void Tripwire::beforeCopying(std::uint64_t sizeBytes) {
  constexpr std::uint64_t slowCopyBytes = 32 << 10;
  for (const Watchpoint& point : watchpoints) {
    if (sizeBytes >= slowCopyBytes && point.isOfThisThread()) {
      hasMuted = true;
      ioctl(point.touches.file(), PERF_EVENT_IOC_DISABLE, 0);
    }
  }
}

void Tripwire::onReturnToProgram() {
  if (watchpoints.empty())
    return;
  if (++calls >= watchpoints.front().expiry)
    Watchpoints::removeIf([](const Watchpoint& point) { return point.expiry <= calls; });
  if (!std::exchange(hasMuted, false))
    return;
  for (const Watchpoint& point : watchpoints) {
    if (point.isOfThisThread()) {
      ioctl(point.touches.file(), PERF_EVENT_IOC_RESET, PERF_IOC_FLAG_GROUP);
      ioctl(point.touches.file(), PERF_EVENT_IOC_ENABLE, 0);
    }
  }
}

} // namespace clarify::watch
