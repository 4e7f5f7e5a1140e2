#include "watch/guard/page_guard.hpp"

#include "support/tracer.hpp"
#include "watch/guard/exclusively.hpp"
#include "watch/guard/interception.hpp"
#include "watch/guard/roll_call.hpp"
#include "watch/guard/traps.hpp"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <chrono>
#include <cstdlib>
#include <fstream>
#include <thread>
#include <utility>

namespace clarify::watch::guard {
namespace {

using namespace std::chrono_literals;

constexpr auto timeToEarnTrap = 250us;
constexpr int reserveForFirstTimes = fullBalance * 2 / 3;
constexpr int mappingsPerTrap = 8;
constexpr int mostNapsForNewThread = 400;

[[clang::no_destroy]] std::string knownObstacle;
std::atomic<bool> raised = false;

struct Mapping {
  Pages pages;
  bool isPlainData = false; ///< Readable and writable, and no more.
};

/// Whatever maps one of these cannot live with closed pages.
constexpr std::array<std::pair<std::string_view, const char*>, 3> rivals{{
    {"/libmpi", "other MPI ranks may read this one's memory"},
    {"[io_uring]", "the program uses io_uring"},
    {"[aio]", "the program uses asynchronous I/O"},
}};

/// In ascending order. Notes any rival.
std::vector<Mapping> readMappings() {
  std::vector<Mapping> mappings;
  std::ifstream file("/proc/self/maps");
  for (std::string line; std::getline(file, line);) {
    Mapping& mapping = mappings.emplace_back();
    const char* end = line.data() + line.size();
    const char* next = std::from_chars(line.data(), end, mapping.pages.start, 16).ptr;
    next = std::from_chars(next + 1, end, mapping.pages.end, 16).ptr;
    mapping.isPlainData = std::string_view(next, end).starts_with(" rw-");
    for (auto [name, reason] : rivals)
      if (line.find(name) != std::string::npos)
        knownObstacle = reason;
  }
  return mappings;
}

/// The mappings that hold the pages, as one; or nothing unless they are all plain data.
Pages plainDataAround(const std::vector<Mapping>& mappings, const Pages& pages) {
  Pages found{pages.start, pages.start};
  for (const Mapping& mapping : mappings)
    if (mapping.isPlainData && found.end < pages.end && mapping.pages.contains(found.end))
      found = {std::min(found.start, mapping.pages.start), mapping.pages.end};
  return found.end >= pages.end ? found : Pages{};
}

void findObstacle() {
  const char* preloaded = std::getenv("LD_PRELOAD");
  if (isTraced())
    knownObstacle = "the program runs under a debugger, which would stop at each trap";
  else if (preloaded != nullptr && std::string_view(preloaded).find("/vgpreload") != std::string_view::npos)
    knownObstacle = "the program runs under Valgrind";
  else if (isUnderThreadSanitizer())
    knownObstacle = "the program runs under ThreadSanitizer";
  else if (prctl(PR_SET_SYSCALL_USER_DISPATCH, PR_SYS_DISPATCH_OFF, 0, 0, 0) != 0)
    knownObstacle = "the system has no syscall user dispatch, which came with Linux 5.11";
}

void forgetAfterFork() {
  forgetEverything();
  forgetClones();
  endInterception();
}

/// Before any other handler, since those may end ranges.
[[maybe_unused]] const int registered = pthread_atfork(nullptr, nullptr, forgetAfterFork);

bool startIntercepting() {
  findObstacle();
  Attendance attendance = knownObstacle.empty() ? takeRollCall() : Attendance::NotNow;
  if (attendance == Attendance::Never)
    knownObstacle = "a thread of the program does not answer signals";
  return attendance == Attendance::Complete;
}

/// A thread whose stack is guarded takes its traps on another. It keeps one that the program has given it.
class SignalStack {
public:
  SignalStack(const SignalStack&) = delete;

  static void provide() {
    stack_t current{};
    systemCall(SYS_sigaltstack, nullptr, &current);
    if ((current.ss_flags & SS_DISABLE) != 0) {
      thread_local SignalStack own;
      own.install();
    }
  }

private:
  static constexpr std::size_t sizeBytes = 256 << 10;

  SignalStack() = default;
  /// If another stack has taken its place, whoever put that there may have unmapped this one.
  ~SignalStack() {
    stack_t current{};
    stack_t none{.ss_flags = SS_DISABLE};
    if (sigaltstack(nullptr, &current) == 0 && current.ss_sp == memory_ && sigaltstack(&none, nullptr) == 0)
      munmap(memory_, sizeBytes);
  }

  void install() {
    memory_ = mmap(nullptr, sizeBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    stack_t stack{.ss_sp = memory_, .ss_size = sizeBytes};
    if (memory_ == MAP_FAILED || systemCall(SYS_sigaltstack, &stack, nullptr) != 0)
      return;
    exclusively([id = gettid(), pages = Pages::around(addressOf(memory_), sizeBytes)] {
      if (Thread* thread = findThread(id))
        thread->signalStack = pages;
    });
  }

  void* memory_ = MAP_FAILED;
};

/// Under the guard's lock. `mapping` holds the bytes.
RangeId addUnlessUnsafe(const Region& bytes, bool hearsReads, const Pages& mapping) {
  // A thread's stack ends at its control block, except for the main thread's.
  auto owner = std::ranges::find_if(threads(), [&](const Thread& thread) {
    return mapping.contains(thread.stackPointer) &&
           (!mapping.contains(thread.controlBlock.start) || bytes.start() < thread.controlBlock.end);
  });
  if (!isIntercepting())
    return RangeId::None;
  if (owner == threads().end())
    return addRange(bytes, hearsReads, 0);
  // A stack that grows gives new pages the protection of its lowest.
  bool isSafe = !owner->signalStack.empty() && !hasHandlerOnOwnStack() && bytes.start() >= mapping.start + pageBytes;
  return isSafe ? addRange(bytes, hearsReads, owner->id) : RangeId::None;
}

} // namespace

bool isUnderThreadSanitizer() {
  static const bool isUnder = dlsym(RTLD_DEFAULT, "__tsan_init") != nullptr;
  return isUnder;
}

const std::string& obstacle() { return knownObstacle; }

bool canAfford(bool isFirstTime) {
  static auto lastPaid = std::chrono::steady_clock::now();
  std::int64_t earned = (std::chrono::steady_clock::now() - lastPaid) / timeToEarnTrap;
  lastPaid += earned * timeToEarnTrap;
  return knownObstacle.empty() && balance(earned) > (isFirstTime ? 0 : reserveForFirstTimes);
}

bool add(std::span<Request> requests, Listener listener) {
  setListener(listener);
  exclusively([] { setPreparing(true); });
  bool isReady = exclusively(isIntercepting) || startIntercepting();
  // From here on the mappings cannot change unseen.
  std::vector<Mapping> mappings = isReady ? readMappings() : std::vector<Mapping>();
  exclusively([hasObstacle = !knownObstacle.empty()] {
    setPreparing(false);
    if (hasObstacle)
      endInterception();
  });
  if (!isReady)
    return false;
  SignalStack::provide();
  exclusively([traps = static_cast<int>(mappings.size() / mappingsPerTrap)] { charge(traps); });
  for (Request& request : requests) {
    Pages mapping = plainDataAround(mappings, Pages::around(request.bytes.start(), request.bytes.span()));
    if (!mapping.empty())
      request.id =
          exclusively([request, mapping] { return addUnlessUnsafe(request.bytes, request.hearsReads, mapping); });
  }
  return true;
}

void remove(RangeId id) {
  exclusively([id] { endRangesIf([id](const Range& range) { return range.id == id; }); });
}

Fate fateOf(RangeId id) {
  return exclusively([id] {
    bool isListed = std::ranges::find(ranges(), id, &Range::id) != ranges().end();
    return isListed ? Fate::Alive : wasInterrupted(id) ? Fate::Interrupted : Fate::Ended;
  });
}

void raise() {
  raised = exclusively([] { return setUp(isIntercepting() && hasRanges()), isUp(); });
  // All pages are open until a new thread has run, which a busy machine may put off while the program goes on.
  for (int naps = 0; raised && naps < mostNapsForNewThread && exclusively(awaitsClones); ++naps)
    std::this_thread::sleep_for(500us);
}

bool mayBeUp() { return raised.load(std::memory_order_relaxed); }

void lower() {
  if (mayBeUp() && raised.exchange(false))
    exclusively([] { setUp(false); });
}

} // namespace clarify::watch::guard
