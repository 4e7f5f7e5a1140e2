#pragma once

#include "watch/host/tripwire.hpp"

#include <csignal>

namespace clarify::watch {

/// Hardware watchpoints of the calling thread. They are exact to the byte and cost nothing until they are touched; but
/// a thread has four, the less important giving way, and the system may allow none.
class Watchpoints {
public:
  /// On the first word of the wire's bytes; also on the last and one inside, while there are some to spare.
  static void place(Tripwire& wire);
  static void remove(const Tripwire& wire);

  /// The driver may copy this much on this thread before the call returns. While any watchpoint is armed, the processor
  /// runs `rep movs` at a fraction of its speed, so they are muted if that is worth a system call each.
  static void beforeCopying(std::uint64_t sizeBytes);
  /// Ends the muting, also of those that the driver touched.
  static void onReturnToProgram();

private:
  static bool add(Tripwire& wire, const Region& word, Tripwire::Importance importance);
  static void removeIf(auto&& condition);
  static bool canHear();
  static void onSignal(int, siginfo_t* signal, void* context);
  static void fire(int file, const Interruption& interruption);
};

} // namespace clarify::watch
