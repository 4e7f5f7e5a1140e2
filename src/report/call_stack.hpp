#pragma once

#include "report/finding.hpp"

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace clarify::report {

/// A place in the host program, in a form that still has a meaning after the process has gone.
struct Frame {
  std::string path;          ///< Of an executable or a library, or of a Python source file.
  std::uint64_t address = 0; ///< Of the instruction, as the executable or library numbers it.
  unsigned line = 0;         ///< In the Python source file; 0 for native code.

  auto operator<=>(const Frame&) const = default;
};

/// Innermost frame first.
using CallStack = std::vector<Frame>;

/// Nothing for an address outside every executable and library.
std::optional<Frame> frameAt(std::uintptr_t address);

CallStack callStackOf(CallSite site);

/// The stack of this thread's OpenCL call, without the frames of Clarify and the ICD loader.
CallSite captureCallSite();

/// From a signal handler: the stack of the code that was interrupted, whose first frame is `instruction`.
CallSite captureInterruptedSite(std::uintptr_t instruction);

/// A stack of one frame. Unknown for 0.
CallSite siteOfCall(std::uintptr_t returnAddress);

/// The part of the stack that belongs to one function that has yet to return.
struct LiveFrame {
  std::uintptr_t returnAddress; ///< Where it will go on.
  std::uintptr_t bottom;
  std::uintptr_t top; ///< Just past its own return address.
};

/// The program's stack pointer at this thread's last `captureCallSite`.
std::uintptr_t programStackPointer();

/// Among the frames of this thread's last `captureCallSite`, whose call must still be in progress.
std::optional<LiveFrame> liveFrameAround(std::uintptr_t address);

/// The site of the innermost `KnownCallSite` of this thread, if there is one.
CallSite knownCallSite();

/// While it lives, `currentCallSite()` on this thread answers `site` without looking at the stack.
class KnownCallSite {
public:
  explicit KnownCallSite(CallSite site);
  ~KnownCallSite();
  KnownCallSite(const KnownCallSite&) = delete;
  KnownCallSite& operator=(const KnownCallSite&) = delete;

private:
  CallSite outer_;
};

} // namespace clarify::report
