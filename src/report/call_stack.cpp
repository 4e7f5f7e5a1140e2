#include "report/call_stack.hpp"

#include "report/python_stack.hpp"
#include "report/reporter.hpp"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <unwind.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <utility>

namespace clarify::report {
namespace {

constexpr std::size_t maxFrames = 24;
constexpr std::size_t maxSites = 1 << 16;

class SiteTable {
public:
  CallSite intern(CallStack stack) {
    std::scoped_lock lock(mutex_);
    if (auto known = sites_.find(stack); known != sites_.end())
      return known->second;
    if (stack.empty() || stacks_.size() == maxSites)
      return CallSite::Unknown;
    auto added = sites_.emplace(std::move(stack), static_cast<CallSite>(stacks_.size() + 1)).first;
    stacks_.push_back(&added->first);
    return added->second;
  }

  CallStack stackOf(CallSite site) {
    std::scoped_lock lock(mutex_);
    return site == CallSite::Unknown ? CallStack{} : *stacks_.at(static_cast<std::size_t>(site) - 1);
  }

private:
  std::mutex mutex_;
  std::map<CallStack, CallSite> sites_;
  std::vector<const CallStack*> stacks_;
};

SiteTable& siteTable() {
  static auto& table = *new SiteTable;
  return table;
}

/// The return addresses on a stack, and where each is kept. Unwinding takes microseconds, whereas seeing that the same
/// words still hold the same addresses takes nanoseconds.
struct Trace {
  struct Return {
    const std::uintptr_t* slot;
    std::uintptr_t address;
  };
  std::array<Return, maxFrames> returns;
  std::size_t depth;

  std::uintptr_t stackPointerOf(std::size_t index) const {
    return reinterpret_cast<std::uintptr_t>(returns[index].slot + 1);
  }

  [[gnu::no_sanitize("address", "thread")]] bool isOnStack() const {
    for (std::size_t index = 0; index < depth; ++index)
      if (*returns[index].slot != returns[index].address)
        return false;
    return true;
  }
};

Trace unwind() {
  Trace trace{};
  auto step = [](_Unwind_Context* context, void* data) {
    auto& found = *static_cast<Trace*>(data);
    std::uintptr_t address = _Unwind_GetIP(context);
    if (address == 0)
      return _URC_END_OF_STACK;
    found.returns[found.depth++] = {reinterpret_cast<const std::uintptr_t*>(_Unwind_GetCFA(context)) - 1, address};
    return found.depth < maxFrames ? _URC_NO_REASON : _URC_END_OF_STACK;
  };
  _Unwind_Backtrace(step, &trace);
  return trace;
}

bool isPlumbing(const Frame& frame) {
  std::string_view name = std::string_view(frame.path).substr(frame.path.rfind('/') + 1);
  return name.starts_with("libclarify") || name.starts_with("libOpenCL.so");
}

/// Returns the stack pointer of the first frame that it appends, or 0.
std::uintptr_t appendCallers(const Trace& trace, std::size_t first, CallStack& stack) {
  std::uintptr_t stackPointer = 0;
  for (std::size_t index = first; index < trace.depth; ++index) {
    if (auto frame = frameAt(trace.returns[index].address - 1); frame && !isPlumbing(*frame)) {
      stack.push_back(std::move(*frame));
      stackPointer = stackPointer != 0 ? stackPointer : trace.stackPointerOf(index);
    }
  }
  return stackPointer;
}

struct NativeSite {
  const void* stackPointer;
  Trace trace;
  CallSite site;
  bool fromPyOpenCl;
  std::uintptr_t programStackPointer;
};

/// The stacks that this thread has been seen with. It is never destroyed before the thread's last OpenCL call, which
/// may come from a static destructor.
class RecentSites {
public:
  static RecentSites& ofThisThread() {
    static const pthread_key_t key = [] {
      pthread_key_t created{};
      pthread_key_create(&created, [](void* sites) { delete static_cast<RecentSites*>(sites); });
      return created;
    }();
    auto* sites = static_cast<RecentSites*>(pthread_getspecific(key));
    if (sites == nullptr)
      pthread_setspecific(key, sites = new RecentSites);
    return *sites;
  }

  const NativeSite* find(const void* stackPointer) {
    auto found = std::find_if(sites_.begin(), sites_.end(), [&](const auto& site) {
      return site->stackPointer == stackPointer && site->trace.isOnStack();
    });
    if (found == sites_.end())
      return nullptr;
    std::rotate(sites_.begin(), found, found + 1);
    return sites_.front().get();
  }

  const NativeSite* latest() const { return sites_.empty() ? nullptr : sites_.front().get(); }

  const NativeSite* add(const NativeSite& site) {
    if (sites_.size() == capacity)
      sites_.pop_back();
    return sites_.insert(sites_.begin(), std::make_unique<NativeSite>(site))->get();
  }

private:
  static constexpr std::size_t capacity = 256;
  std::vector<std::unique_ptr<NativeSite>> sites_; ///< Most recently used first.
};

NativeSite unwindNativeSite(const void* stackPointer) {
  NativeSite native{.stackPointer = stackPointer, .trace = unwind()};
  CallStack stack;
  native.programStackPointer = appendCallers(native.trace, 0, stack);
  native.fromPyOpenCl = !stack.empty() && stack.front().path.find("/pyopencl/") != std::string::npos;
  native.site = siteTable().intern(std::move(stack));

  // The frames below `stackPointer` are the unwinder's own, and are gone by the time the trace is compared.
  auto* begin = native.trace.returns.begin();
  auto* end = std::remove_if(begin, begin + native.trace.depth, [&](auto& call) { return call.slot < stackPointer; });
  native.trace.depth = end - begin;
  return native;
}

thread_local CallSite knownSite = CallSite::Unknown;

} // namespace

std::optional<Frame> frameAt(std::uintptr_t address) {
  static const auto& executable = *new std::string([] {
    std::error_code ignored;
    return std::filesystem::read_symlink("/proc/self/exe", ignored).string();
  }());
  dl_find_object object{};
  if (_dl_find_object(reinterpret_cast<void*>(address), &object) != 0)
    return std::nullopt;
  const link_map& module = *object.dlfo_link_map;
  std::error_code ignored;
  return Frame{.path = *module.l_name != 0 ? std::filesystem::absolute(module.l_name, ignored).string() : executable,
               .address = address - module.l_addr};
}

CallStack callStackOf(CallSite site) { return siteTable().stackOf(site); }

[[gnu::noinline]] CallSite captureCallSite() {
  const void* stackPointer = __builtin_frame_address(0);
  RecentSites& recent = RecentSites::ofThisThread();
  const NativeSite* native = recent.find(stackPointer);
  if (native == nullptr)
    native = recent.add(unwindNativeSite(stackPointer));
  CallSite site = native->site;
  CallStack python = pythonStack(native->fromPyOpenCl);
  return python.empty() ? site : siteTable().intern(std::move(python));
}

CallSite captureInterruptedSite(std::uintptr_t instruction) {
  CallStack stack = pythonStack(false);
  if (stack.empty()) {
    Trace trace = unwind();
    std::size_t interrupted = 0;
    while (interrupted < trace.depth && trace.returns[interrupted].address - instruction > 1)
      ++interrupted;
    if (auto frame = frameAt(instruction); frame && !isPlumbing(*frame))
      stack.push_back(std::move(*frame));
    appendCallers(trace, interrupted + 1, stack);
  }
  return siteTable().intern(std::move(stack));
}

CallSite siteOfCall(std::uintptr_t returnAddress) {
  std::optional<Frame> frame = frameAt(returnAddress - 1);
  return frame ? siteTable().intern({std::move(*frame)}) : CallSite::Unknown;
}

std::uintptr_t programStackPointer() { return RecentSites::ofThisThread().latest()->programStackPointer; }

std::optional<LiveFrame> liveFrameAround(std::uintptr_t address) {
  const NativeSite* site = RecentSites::ofThisThread().latest();
  for (std::size_t index = 0; site != nullptr && index + 1 < site->trace.depth; ++index) {
    const Trace& trace = site->trace;
    LiveFrame frame{trace.returns[index].address, trace.stackPointerOf(index), trace.stackPointerOf(index + 1)};
    if (frame.bottom <= address && address < frame.top)
      return frame;
  }
  return std::nullopt;
}

KnownCallSite::KnownCallSite(CallSite site) : outer_(std::exchange(knownSite, site)) {}
KnownCallSite::~KnownCallSite() { knownSite = outer_; }

CallSite knownCallSite() { return knownSite; }

CallSite currentCallSite() {
  if (knownSite != CallSite::Unknown || enabledChecks().empty())
    return knownSite;
  return captureCallSite();
}

} // namespace clarify::report
