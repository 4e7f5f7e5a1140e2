#pragma once

#include "report/finding.hpp"
#include "runtime/shadow_pages.hpp"

#include <atomic>
#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

namespace clarify::runtime {

/// Where uninitialised values began: a variable, or a buffer that was never filled.
struct UnsetOrigin {
  std::string subject; ///< "variable `sum`"
  bool isBuffer = false;
  std::string advice;
  report::Location place;
  std::vector<report::Location> accesses{}; ///< To local memory, where the writes have missed what is read.
  mutable std::atomic<bool> reported = false;

  /// Those on lines that the finding does not quote yet.
  void appendAccesses(report::Finding& finding) const;
};

/// How a kernel put uninitialised values into a buffer.
struct UnsetStore {
  std::shared_ptr<const UnsetOrigin> origin;
  std::string kernel;
  report::Location place;
  report::CallSite launched = report::CallSite::Unknown;
  bool isResult = false; ///< Rather than a copy that may never matter.
};

/// Which bytes of a buffer and its sub-buffers are initialised: see compiler/shadow_byte.hpp. It takes memory only
/// while some are not, and then only once a kernel or many scattered transfers need it. Thread-safe.
class BufferShadow {
public:
  BufferShadow(const std::byte* data, std::size_t sizeBytes, bool isFilled);
  BufferShadow(const BufferShadow&) = delete;

  /// Null unless the check is on.
  static std::unique_ptr<BufferShadow> create(const std::byte* data, std::size_t sizeBytes, bool isFilled);

  /// A command writes some of the buffer. False if there is no need to say what, with markWritten.
  bool noteWrite() {
    ++version_;
    return hasGaps();
  }
  void markWritten(const std::byte* start, std::size_t sizeBytes);
  /// Grows with each command that may write the buffer.
  std::uint64_t version() const { return version_; }
  /// After prepareLaunch. Does nothing if another command has come since `version`, which may have written the bytes.
  void markUnwritten(std::size_t start, std::size_t end, std::uint64_t version);
  void copy(const std::byte* to, BufferShadow& source, const std::byte* from, std::size_t sizeBytes);
  /// Reports the results among these bytes, which the host is given at `site`.
  void checkReadBack(const std::byte* start, std::size_t sizeBytes, report::CallSite site);
  /// The start and the end of the first run of bytes that nothing wrote, between two offsets.
  std::pair<std::size_t, std::size_t> findUnwritten(std::size_t start, std::size_t end);
  /// For memory that is written in ways that are not followed. From now on all of it counts as initialised.
  void abandon();

  bool isAbandoned() const { return abandoned_; }
  /// Whether any byte may be uninitialised.
  bool hasGaps() const { return flag_ != 0; }
  /// Whether nothing at all has been written.
  bool isUntouched() const { return untouched_; }

  /// Whether it is untouched, has no memory yet, and would take enough for that to matter.
  bool isNewAndLarge() const;
  std::size_t sizeBytes() const { return sizeBytes_; }

  /// Looks whether earlier kernels have closed the last gap.
  bool stillHasGaps();
  /// Throws std::bad_alloc.
  void prepareLaunch(bool mayWrite);
  /// Gives back the memory that is no longer needed after the first launch, unless anything else has used it too.
  void shrink();
  /// After prepareLaunch.
  std::byte* shadowOf(const std::byte* address) const { return bytes() + (address - data_); }
  /// Generated code sets it when it stores something uninitialised.
  std::atomic<std::uint32_t>& flag() { return flag_; }

  void recordStore(std::shared_ptr<const UnsetStore> store);
  std::shared_ptr<const UnsetStore> lastStore() const;

private:
  std::byte* bytes() const { return pages_ ? pages_->data() : nullptr; }
  void materialize();
  bool advanceFilled();
  void clear();

  const std::byte* data_;
  std::size_t sizeBytes_;
  mutable std::mutex mutex_;
  std::optional<ShadowPages> pages_;
  std::uint64_t borrowers_ = 0; ///< How many may have kept a pointer into `pages_`.
  bool wasLaunched_ = false;    ///< Until then, only the holder of `mutex_` writes to `pages_`.
  /// These first bytes are initialised. Without `pages_`, no others are but the islands.
  std::size_t filledBytes_;
  std::map<std::size_t, std::size_t> islands_; ///< The end of each, by its start.
  std::atomic<std::uint64_t> version_ = 0;
  std::atomic<std::uint32_t> flag_;
  std::atomic<bool> abandoned_ = false;
  std::atomic<bool> untouched_;
  std::shared_ptr<const UnsetStore> lastStore_;
};

} // namespace clarify::runtime
