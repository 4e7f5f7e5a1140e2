#pragma once

#include "report/finding.hpp"
#include "watch/host/address_space.hpp"
#include "watch/region.hpp"

#include <functional>

namespace clarify::watch {

class Interruption;
namespace guard {
enum class RangeId : std::uint64_t;
struct Touch;
} // namespace guard

/// Tells when the program touches some memory, and from which line.
///
/// The page guard hears every byte on every thread, from the moment that an OpenCL call returns with the driver idle.
/// Hardware watchpoints on three of the words hear what it cannot: while the driver is busy, on a page that has given
/// way, or under a debugger. Both are rationed, and a tripwire that gets neither is silent.
class Tripwire {
public:
  enum class Trigger : std::uint8_t {
    Write,
    Any,
    AnyOrTransfer, ///< Like `Any`, and also when a transfer is given the memory.
    ReadOrWrite,   ///< Like `Any`, and says which. Takes two watchpoints.
  };
  /// Which gives way when there are too many.
  enum class Importance : std::uint8_t {
    Spare,
    Locating,  ///< It mostly adds a line to a fault that is found by other means.
    Lingering, ///< It may stay armed for long.
    Urgent,
  };
  struct Touch {
    report::CallSite site = report::CallSite::Unknown;
    bool wrote = false;   ///< Unless the trigger is `Any`.
    bool changed = false; ///< It surely stored other values than were there.
    bool copied = false;  ///< The value seems only to be on its way to other memory, or to a file.
  };

  Tripwire() = default;
  ~Tripwire() { disarm(); }
  Tripwire(const Tripwire&) = delete;
  Tripwire& operator=(const Tripwire&) = delete;

  /// `onTouch` is called at most once, under the lock, just after the instruction. Each call from `site` spends some of
  /// that line's budget; when there is none, a wire that is armed for the same stays so.
  void arm(const Region& bytes, Trigger trigger, Importance importance, report::CallSite site,
           std::function<void(const Touch&)> onTouch);
  /// `onUse` is called if the program loads some of the values that are there now, other than to copy them.
  void armForUse(const Region& bytes, report::CallSite site, std::function<void(report::CallSite)> onUse);
  void disarm();
  bool isArmed() const { return onTouch_ != nullptr; }

  static void disarmWithin(const Region& bytes);
  static void onTransfer(const Region& bytes, report::CallSite site);

  // The two ends of an OpenCL call that is not within another. The second may give up the lock for a while.
  static void onCallFromProgram();
  static void onReturnToProgram();

private:
  friend class Watchpoints;

  static bool onGuardedTouch(const guard::Touch& touch, const void* context);
  static void updateRanges();
  bool wantsGuard() const;
  void fire(const Interruption& interruption, Touch touch);

  Region bytes_;
  Trigger trigger_ = Trigger::Any;
  Importance importance_ = Importance::Spare;
  std::function<void(const Touch&)> onTouch_;
  bool awaitsGuard_ = false;
  unsigned waitsLeft_ = 0;
  unsigned attempts_ = 0; ///< To get it guarded.
  guard::RangeId range_{};
  unsigned watchpoints_ = 0;
  unsigned unchangingStores_ = 0;
  HomeFrame home_;
};

} // namespace clarify::watch
