#pragma once

#include "watch/region.hpp"

namespace clarify::watch {

/// Whether every page from the first byte to the last exists. May take a system call.
bool exists(const Region& bytes);

/// Whether it is in the image of an executable or a library.
bool isStatic(std::uint64_t address);
bool isOnThisStack(std::uint64_t address);
/// Whether `address` was in a frame of this thread that had returned before the current OpenCL call.
bool isOutOfScope(std::uint64_t address);

/// The call of a function whose frame holds an array. Its return address is overwritten soon after it has returned.
class HomeFrame {
public:
  HomeFrame() = default;
  /// Knows nothing unless `address` is in one of the frames that led to the current OpenCL call.
  explicit HomeFrame(std::uint64_t address);

  bool hasReturned() const;
  /// Sees more, but only within an OpenCL call: there the array may lie below the stack, or in another frame.
  bool hasLost(std::uint64_t address) const;

private:
  const std::uintptr_t* returnSlot_ = nullptr;
  std::uintptr_t returnAddress_ = 0;
};

} // namespace clarify::watch
