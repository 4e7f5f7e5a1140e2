#pragma once

#include "compiler/kernel_code.hpp"
#include "runtime/launch/launch.hpp"

#include <mutex>
#include <unordered_map>

namespace clarify::runtime {

/// The launches of one variant that had no race. A later one that agrees with any of them in all that steers the
/// shadowed accesses has none either, and needs no shadow memory. Thread-safe.
class CleanLaunches {
public:
  /// One launch, from before it runs until it has.
  class Candidate {
  public:
    /// `code` must have ConcurrencyPlan::steering.
    Candidate(CleanLaunches& earlier, const Launch& launch, const compiler::KernelCode& code,
              const compiler::Specialization& facts);

    /// Whether it repeats a clean launch, and such repeats have cost enough to pay for code without the check.
    bool needsNoShadow() const { return needsNoShadow_; }
    /// It has run with shadow memory, and without any finding.
    void noteClean(float seconds);

  private:
    std::string digestContents() const;

    CleanLaunches& earlier_;
    std::string key_;
    std::vector<std::string_view> buffers_;
    std::string contents_; ///< Empty until they have been read.
    bool needsNoShadow_ = false;
  };

private:
  struct Entry {
    std::string contents; ///< A digest of the steering buffers.
    float seconds = 0;
  };

  std::mutex mutex_;
  std::unordered_map<std::string, Entry> entries_;
  float repeatedSeconds_ = 0;
};

} // namespace clarify::runtime
