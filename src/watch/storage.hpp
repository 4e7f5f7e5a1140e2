#pragma once

#include "report/finding.hpp"
#include "watch/region.hpp"

#include <functional>
#include <memory>
#include <optional>
#include <string>

namespace clarify::watch {

struct FailedCall;
struct Loan;
struct Mappings;
struct RecentUses;
struct UnwrittenBytes;

/// What the host last uploaded, as far as it says something about the type of the elements.
struct Upload {
  report::CallSite site = report::CallSite::Unknown;
  bool whole = false;
  enum class Look : std::uint8_t {
    Anything,
    Floats,
    RoundDoubles,
    PerhapsDoubles,
    Doubles,
    Longs
  } look = Look::Anything;
};

/// The bytes behind a memory object and its sub-buffers and images, or an SVM block.
struct Storage : std::enable_shared_from_this<Storage> {
  Storage(const char* noun, std::uint64_t sizeBytes, report::CallSite created)
      : noun(noun), sizeBytes(sizeBytes), created(created) {}

  const char* noun;
  std::uint64_t sizeBytes;
  report::CallSite created;
  std::string argumentName;                     ///< Of the kernel parameter that it was last given for.
  std::byte* contents = nullptr;                ///< See `Driver::contentsOf`.
  std::function<Region(const Region&)> findGap; ///< See `Driver::GapFinder`. May be null.
  std::uint64_t svmAddress = 0;
  bool fineGrained = false; ///< The host and the device may share it at any time.

  // Each of these belongs to one check.
  std::shared_ptr<FailedCall> missingWrite;
  std::shared_ptr<Loan> loan;
  std::shared_ptr<Mappings> mappings;
  std::shared_ptr<RecentUses> recentUses;
  std::shared_ptr<UnwrittenBytes> unwritten;
  Upload upload;

  /// "buffer `out`", or "the buffer of 64 bytes".
  std::string name() const;
};

void addSvmBlock(std::shared_ptr<Storage> block);
void removeSvmBlock(Storage& block, report::CallSite freed);
/// The live SVM block that holds `address`, or null.
std::shared_ptr<Storage> svmBlockAt(std::uint64_t address);

struct FreedSvmBlock {
  Region bytes;
  report::CallSite created;
  report::CallSite freed;
};
/// Among the last few that were freed. The memory may have been put to another use since.
std::optional<FreedSvmBlock> freedSvmBlockAt(std::uint64_t address);

} // namespace clarify::watch
