#pragma once

#include "report/finding.hpp"
#include "watch/region.hpp"

#include <functional>

namespace clarify::watch {

/// Tells when the program touches the first word of some memory, and from which line; also the last word and one
/// inside, while there are watchpoints to spare.
///
/// It is a hardware watchpoint of the calling thread. Unlike page protection, that is exact to the byte, works on the
/// stack, and is invisible to system calls, to the driver's threads and to the program's own SIGSEGV handler, so it
/// cannot change what a program does. The price: a thread has four, the less important giving way, and the system may
/// allow none. A tripwire that could not be armed is silent.
class Tripwire {
public:
  enum class Trigger : std::uint8_t {
    Write,
    Any,
    ReadOrWrite, ///< Like `Any`, and says which. Takes two watchpoints.
  };
  enum class Importance : std::uint8_t {
    Spare,
    Locating,  ///< It only adds a line to a fault that is found by other means.
    Lingering, ///< It may stay armed for long.
    Urgent,
  };
  struct Touch {
    report::CallSite site;
    bool wrote;  ///< Unless the trigger is `Any`.
    bool copied; ///< The value seems only to be on its way to other memory.
  };

  Tripwire() = default;
  ~Tripwire() { disarm(); }
  Tripwire(const Tripwire&) = delete;
  Tripwire& operator=(const Tripwire&) = delete;

  /// `onTouch` is called at most once, under the lock, just after the instruction.
  void arm(const Region& bytes, Trigger trigger, Importance importance, std::function<void(const Touch&)> onTouch);
  void disarm();
  bool isArmed() const { return watchpoints_ != 0; }

  static void disarmWithin(const Region& bytes);
  /// The driver may copy this much on this thread before the call returns. While any watchpoint is armed, the processor
  /// runs `rep movs` at a fraction of its speed, so they are muted if that is worth a system call each.
  static void beforeCopying(std::uint64_t sizeBytes);
  /// Ends an OpenCL call, and with it the muting of tripwires, such as those that the driver touched.
  static void onReturnToProgram();

private:
  friend class Watchpoints;

  Region bytes_;
  std::function<void(const Touch&)> onTouch_;
  unsigned watchpoints_ = 0;
};

} // namespace clarify::watch
