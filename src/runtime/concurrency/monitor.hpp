#pragma once

#include "runtime/concurrency/copy_watch.hpp"
#include "runtime/concurrency/race_judge.hpp"
#include "runtime/concurrency/wait_watch.hpp"

#include <functional>
#include <mutex>

namespace clarify::runtime {

/// The runtime's side of the checks of races, waits and asynchronous copies, for one launch.
class Monitor {
public:
  /// Throws std::bad_alloc.
  Monitor(const Launch& launch, std::shared_ptr<const KernelVariant> variant);

  /// Whether the records so far mean the same to the code for another part of the range.
  bool suits(const compiler::KernelCode& code) const;

  /// Gives this thread a frame while it calls `runTiles`, which is left early if a work-item is stuck. Thread-safe.
  /// Throws std::bad_alloc.
  void watch(compiler::ConcurrencyFrame*& frame, const std::function<void()>& runTiles);

  /// Submits and forgets what a dispatch has shown, except what only follows from its other `faults`.
  void report(const FaultContext& context, const Faults& faults);
  /// Whether a work-item was stuck.
  bool hasEnded() const { return ended_; }
  /// Whether there is a race to report, other than stores of one value.
  bool sawRace() const;
  bool sawNothing() const { return races_.empty() && hangs_.empty() && copyFaults_.empty(); }
  Shadow& shadow() { return shadow_; }

private:
  class Share;

  compiler::MemorySet memoryOf(const FaultContext& context, std::uint32_t access) const;
  void dropConsequences(const FaultContext& context, const Faults& faults);

  std::shared_ptr<const KernelVariant> variant_;
  Stamps stamps_;
  Shadow shadow_;
  SyncLog log_;

  std::mutex mutex_;
  std::atomic<unsigned> workers_ = 0;
  bool ended_ = false;
  Races races_;
  Hangs hangs_;
  CopyFaults copyFaults_;
};

} // namespace clarify::runtime
