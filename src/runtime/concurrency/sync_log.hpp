#pragma once

#include "runtime/concurrency/stamps.hpp"

#include <optional>
#include <unordered_map>

namespace clarify::runtime {

/// The releases and acquires of one launch. Thread-safe.
///
/// Vector clocks would cost each operation time in proportion to the work-items before it. Here an operation is only
/// appended, and a chain is searched for when two accesses would otherwise race. A release is entered before it
/// happens and an acquire after, so an acquire is taken to follow each earlier release at its address.
class SyncLog {
public:
  explicit SyncLog(const Stamps& stamps) : stamps_(stamps) {}

  void add(const compiler::Synchronization& what, std::uint64_t address, std::uint64_t stamp, std::uint64_t fenced);

  /// Whether a chain of releases and acquires leads from the access at `stamp` to `later`. Also true once the launch
  /// has used up its share of memory or time here.
  bool orders(std::uint64_t stamp, bool writes, const Moment& later, bool inLocalMemory);

private:
  struct Event {
    compiler::Synchronization what;
    std::uint64_t place = 0;
    std::uint64_t stamp = 0;
    std::uint64_t fenced = 0;
    std::uint64_t sequence = 0;
  };
  /// What a work-item's later operations combine with.
  struct Pending {
    std::optional<Event> releaseFence;
    std::vector<Event> reads;
  };
  using Events = std::unordered_map<std::uint64_t, std::vector<Event>>;

  void addRead(const Event& read);
  void addWrite(const Event& write);
  void addFence(const Event& fence);
  std::span<const Event> scan(const Events& events, std::uint64_t key);
  bool synchronizesWith(const Event& release, const Event& acquire, bool inLocalMemory);
  Moment momentOf(const Event& event, bool inLocalMemory) const;

  const Stamps& stamps_;
  std::mutex mutex_;
  std::uint64_t eventCount_ = 0;
  std::uint64_t searchSteps_ = 0;
  Events acquiresByUnit_;
  Events releasesByUnit_;
  Events releasesByPlace_;
  std::unordered_map<std::uint64_t, Pending> pending_;  ///< By work-item.
  std::unordered_map<std::uint64_t, Event> lastFences_; ///< Those that release, by unit.
};

} // namespace clarify::runtime
