#pragma once

#include "runtime/concurrency/stamps.hpp"
#include "runtime/launch/findings.hpp"

namespace clarify::runtime {

/// The first misuse of a copy.
struct CopyFault {
  bool neverWaited = false; ///< And nothing worse.
  std::uint32_t useSite = 0;
  std::uint64_t stamp = 0;
  bool usesDestination = false;

  auto operator<=>(const CopyFault&) const = default;
};

/// By the site of the copy.
using CopyFaults = std::map<std::uint32_t, CopyFault>;
void addCopyFault(CopyFaults& faults, std::uint32_t site, const CopyFault& fault);

/// The pending copies of the group that one worker runs.
class CopyWatch {
public:
  /// One end of a copy: `count` elements, each `pitchBytes` after the last.
  struct End {
    std::uint64_t address;
    std::uint64_t count;
    std::uint64_t elementBytes;
    std::uint64_t pitchBytes;

    bool overlaps(std::uint64_t begin, std::uint64_t sizeBytes) const;
  };
  struct Copy {
    std::uint32_t site;
    std::uint64_t stamp;
    std::uint64_t number; ///< In its group, from 1.
    std::uint64_t event;
    End local;
    End global;
  };

  CopyWatch(const compiler::KernelCode& code, const Stamps& stamps) : code_(code), stamps_(stamps) {}

  void start(const Copy& copy);
  void await(std::uint64_t event);
  void leave();
  void use(std::uint32_t site, std::uint64_t address, std::uint64_t stamp, std::uint64_t started);

  std::size_t pendingCount() const { return pending_.size(); }
  const CopyFaults& faults() const { return faults_; }

private:
  const compiler::KernelCode& code_;
  const Stamps& stamps_;
  std::vector<Copy> pending_;
  CopyFaults faults_;
};

report::Finding describeCopyFault(const FaultContext& context, const Stamps& stamps, std::uint32_t site,
                                  const CopyFault& fault);

} // namespace clarify::runtime
