#include "watch/host/watchpoints.hpp"

#include "watch/call.hpp"
#include "watch/guard/page_guard.hpp"
#include "watch/host/interruption.hpp"

#include <fcntl.h>
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <list>
#include <utility>

namespace clarify::watch {
namespace {

using Importance = Tripwire::Importance;
using Trigger = Tripwire::Trigger;

constexpr int touchSignal = guard::watchpointSignal;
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

bool areForbidden = false;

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
      areForbidden = true;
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

bool makeRoom(const Watchpoint& wanted, auto&& remove) {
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
    remove(*least);
  }
}

} // namespace

void Watchpoints::removeIf(auto&& condition) {
  watchpoints.remove_if([&](const Watchpoint& point) {
    bool goes = condition(point);
    point.wire->watchpoints_ -= goes ? 1 : 0;
    return goes;
  });
}

bool Watchpoints::add(Tripwire& wire, const Region& word, Importance importance) {
  std::list<Watchpoint> added;
  Watchpoint& point = added.emplace_back(&wire, wire.trigger_, importance, pthread_self(), calls + lifetimeCalls);
  auto evict = [](const Watchpoint& least) { removeIf([&](const Watchpoint& other) { return &other == &least; }); };
  if (!makeRoom(point, evict) ||
      !point.touches.open(word, point.trigger == Trigger::Write ? HW_BREAKPOINT_W : HW_BREAKPOINT_RW, nullptr) ||
      (point.trigger == Trigger::ReadOrWrite && !point.writes.open(word, HW_BREAKPOINT_W, &point.touches)))
    return false;
  watchpoints.splice(watchpoints.end(), added);
  ++wire.watchpoints_;
  return true;
}

/// False if the program uses the signal itself, or this thread blocks it.
bool Watchpoints::canHear() {
  sigset_t blocked;
  struct sigaction action{};
  if (pthread_sigmask(SIG_BLOCK, nullptr, &blocked) != 0 || sigismember(&blocked, touchSignal) != 0 ||
      sigaction(touchSignal, nullptr, &action) != 0)
    return false;
  if (action.sa_handler != SIG_DFL)
    return action.sa_sigaction == onSignal;
  action.sa_sigaction = onSignal;
  action.sa_flags = SA_SIGINFO | SA_RESTART | SA_NODEFER | SA_ONSTACK;
  return sigaction(touchSignal, &action, nullptr) == 0;
}

/// The signal comes straight after an instruction that touched the program's own data, so the handler may do what a
/// function called there could.
void Watchpoints::onSignal(int, siginfo_t* signal, void* context) {
  Interruption interruption(context);
  if (signal->si_code != POLL_IN || interruption.isBeforeGuardedStep())
    return;
  guard::withRoomToReport([&] {
    if (interruption.isInClarify() || Call::inProgress() || Lock::heldByThisThread()) {
      hasMuted = true;
      ioctl(signal->si_fd, PERF_EVENT_IOC_DISABLE, 0);
    } else {
      Lock lock;
      fire(signal->si_fd, interruption);
    }
  });
}

void Watchpoints::fire(int file, const Interruption& interruption) {
  auto point = std::find_if(watchpoints.begin(), watchpoints.end(), [&](const Watchpoint& candidate) {
    return candidate.touches.file() == file && candidate.isOfThisThread();
  });
  if (point == watchpoints.end())
    return;
  bool wrote = point->trigger == Trigger::Write || point->writes.hasCounted();
  bool mayOverread = interruption.isInCLibrary() &&
                     (point->importance == Importance::Spare || interruption.mayOverread(point->wire->bytes_));
  if (!mayOverread && !interruption.mayBeAllocator(wrote))
    return point->wire->fire(interruption, {.wrote = wrote, .copied = interruption.isCopying()});
  // Removing the watchpoint would call the allocator. It goes when the next OpenCL call returns.
  ioctl(file, PERF_EVENT_IOC_DISABLE, 0);
  point->expiry = 0;
  watchpoints.splice(watchpoints.begin(), watchpoints, point);
}

void Watchpoints::place(Tripwire& wire) {
  const Region& bytes = wire.bytes_;
  if (areForbidden || guard::isUnderThreadSanitizer() || !canHear() ||
      !add(wire, wordAt(bytes, 0, 0), wire.importance_) || bytes.span() <= HW_BREAKPOINT_LEN_8)
    return;
  // Off the middle, which in a picture is the edge of a row.
  add(wire, wordAt(bytes, bytes.rowCount() / 2, bytes.rowBytes() * 4 / 11), Importance::Spare);
  add(wire, wordAt(bytes, bytes.rowCount() - 1, bytes.rowBytes() - 1), Importance::Spare);
}

void Watchpoints::remove(const Tripwire& wire) {
  if (wire.watchpoints_ != 0)
    removeIf([&](const Watchpoint& point) { return point.wire == &wire; });
}

void Watchpoints::beforeCopying(std::uint64_t sizeBytes) {
  constexpr std::uint64_t slowCopyBytes = 32 << 10;
  for (const Watchpoint& point : watchpoints) {
    if (sizeBytes >= slowCopyBytes && point.isOfThisThread()) {
      hasMuted = true;
      ioctl(point.touches.file(), PERF_EVENT_IOC_DISABLE, 0);
    }
  }
}

void Watchpoints::onReturnToProgram() {
  if (watchpoints.empty())
    return;
  if (++calls >= watchpoints.front().expiry)
    removeIf([](const Watchpoint& point) { return point.expiry <= calls; });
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
