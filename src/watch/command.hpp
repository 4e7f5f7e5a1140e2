#pragma once

#include "watch/call.hpp"
#include "watch/launch_footprint.hpp"

#include <array>

namespace clarify::watch {

/// How a command uses a memory object or an SVM block.
struct Access {
  /// How much is known of the bytes that are touched.
  enum class Extent : std::uint8_t {
    Unknown,  ///< Perhaps none: the driver does not say what the kernel does.
    Some,     ///< Some of the region.
    Presumed, ///< There is a work-item for each element, so presumably all of the region.
    Exact,
  };

  std::shared_ptr<Storage> storage;
  Region region;
  bool reads = false;
  bool writes = false;
  Extent extent = Extent::Exact;
  std::size_t argument = 0;             ///< Of a launch.
  LaunchFootprint* footprint = nullptr; ///< The command's, if that can tell more of this access.

  Touching touching() const { return {region, writes, footprint, argument}; }
};

/// The last three parameters of every enqueue function.
struct EventParameters {
  cl_uint waitCount = 0;
  const cl_event* waits = nullptr;
  cl_event* eventOut = nullptr;
};

/// A command on its way to the driver. The entry point says what it touches, and the checks judge that.
class Command {
public:
  enum class Type : std::uint8_t { Transfer, Launch, Map, Unmap, Marker, Barrier, Opaque };

  Command(Call& call, Type type, cl_command_queue queue, const EventParameters& events, cl_bool blocking = CL_FALSE);

  /// `bytes` counts from the start of `memory`.
  void reads(const std::shared_ptr<Memory>& memory, const Region& bytes) { touches(memory, bytes, true, false); }
  void writes(const std::shared_ptr<Memory>& memory, const Region& bytes) { touches(memory, bytes, false, true); }
  void touches(const std::shared_ptr<Memory>& memory, const Region& bytes, bool reads, bool writes);
  /// `addresses` may lie in an SVM block.
  void readsHost(const Region& addresses) { touchesHost(addresses, false); }
  void writesHost(const Region& addresses) { touchesHost(addresses, true); }

  /// Forwards the call with `arguments`, followed by the wait list and the event, and returns the driver's result.
  template <auto Function> auto submit(CallOf<Function>& typedCall, auto... arguments) {
    return submitAs([&](const cl_event* waits, cl_event* eventOut) {
      return typedCall.forward(arguments..., events_.waitCount, waits, eventOut);
    });
  }
  /// The same for a function with other parameters: `forward` is given the driver's wait list and event.
  auto submitAs(auto&& forward) {
    vet();
    cl_event inner = nullptr;
    auto result = forward(innerWaits_.get(), events_.eventOut != nullptr ? &inner : nullptr);
    if constexpr (std::is_pointer_v<decltype(result)>)
      mappedPointer = result;
    record(inner);
    return result;
  }

  /// Whether it waits for a user event that is not yet set. What the host does meanwhile cannot be judged.
  bool isHeldBack() const { return clock.unsetUserEvent() != nullptr; }
  /// Whether all that it touches lies within its objects. If not, the driver will refuse it.
  bool fits() const { return fits_; }
  /// "clEnqueueReadBuffer", or "kernel `scale`".
  std::string name() const;

  Call& call;
  const Type type;
  const bool blocking;
  const std::shared_ptr<Queue> queue;
  std::shared_ptr<Kernel> kernel;
  std::shared_ptr<LaunchFootprint> footprint;
  std::uint64_t workItems = 0;
  std::uint64_t firstWorkItem = 0; ///< The sum of the global offsets.
  std::vector<Access> accesses;
  Region hostSource;
  Region hostTarget;
  void* mappedPointer = nullptr; ///< What a map gave, or an unmap is given.
  Clock clock;                   ///< What it follows.
  Stamp stamp;                   ///< Once the driver has accepted it.

private:
  void touchesHost(const Region& addresses, bool writes);
  void vet();
  void record(cl_event inner);

  EventParameters events_;
  std::unique_ptr<cl_event[]> innerWaits_;
  std::shared_ptr<void> wait_;
  bool fits_ = true;
};

/// The host is about to wait for these commands, and does so for as long as the result lives.
[[nodiscard]] std::shared_ptr<void> beginWait(Call& call, const Clock& clock);
/// The host has learnt that these commands have finished.
void observeFinished(const Clock& clock);

} // namespace clarify::watch
