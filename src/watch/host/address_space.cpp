#include "watch/host/address_space.hpp"

#include "support/thread_stack.hpp"
#include "watch/call.hpp"
#include "watch/host/heap.hpp"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

namespace clarify::watch {
namespace {

Region findThisStack() {
  std::span<std::byte> stack = findThreadStack();
  // With no limit, the main thread's stack is said to reach down to the heap, which will grow into that range.
  constexpr std::size_t mostBytes = std::size_t{1} << 30;
  stack = stack.last(std::min(stack.size(), mostBytes));
  return {addressOf(stack.data()), stack.size()};
}

} // namespace

bool exists(const Region& bytes) {
  std::uint64_t here = addressOf(__builtin_frame_address(0));
  if (heap::surelyHolds(bytes) || (here < bytes.start() && isOnThisStack(here) && isOnThisStack(bytes.end() - 1)))
    return true;
  static const auto pageBytes = static_cast<std::uint64_t>(getpagesize());
  std::uint64_t start = bytes.start() & -pageBytes;
  return msync(reinterpret_cast<void*>(start), bytes.end() - start, MS_ASYNC) == 0 || errno != ENOMEM;
}

bool isStatic(std::uint64_t address) {
  dl_find_object object{};
  return _dl_find_object(reinterpret_cast<void*>(address), &object) == 0;
}

bool isOnThisStack(std::uint64_t address) {
  thread_local const Region stack = findThisStack();
  return address - stack.start() < stack.span();
}

bool isOutOfScope(std::uint64_t address) {
  return address < Call::stackPointer() && isOnThisStack(address) && isOnThisStack(Call::stackPointer());
}

HomeFrame::HomeFrame(std::uint64_t address) {
  if (report::knownCallSite() == report::CallSite::Unknown || !isOnThisStack(address))
    return;
  if (std::optional<report::LiveFrame> frame = report::liveFrameAround(address); frame && isOnThisStack(frame->top)) {
    returnSlot_ = reinterpret_cast<const std::uintptr_t*>(frame->top) - 1;
    returnAddress_ = *returnSlot_;
  }
}

[[gnu::no_sanitize("address", "thread")]] bool HomeFrame::hasReturned() const {
  return returnSlot_ != nullptr && (!exists({addressOf(returnSlot_), 1}) || *returnSlot_ != returnAddress_);
}

bool HomeFrame::hasLost(std::uint64_t address) const {
  if (isOutOfScope(address) || hasReturned())
    return true;
  const std::uintptr_t* slot = returnSlot_ != nullptr ? HomeFrame(address).returnSlot_ : nullptr;
  return slot != nullptr && slot != returnSlot_;
}

} // namespace clarify::watch
