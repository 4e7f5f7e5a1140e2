#include "runtime/launch/own_tallies.hpp"

#include "runtime/allocation.hpp"
#include "support/rounding.hpp"

#include <atomic>
#include <cstring>
#include <utility>

namespace clarify::runtime {
namespace {

using compiler::Tally;

/// A byte of a copy costs about an eighth of this, to set it and to look at it afterwards.
constexpr float leastNanosecondsPerByte = 1;
constexpr std::uint64_t mostCopiedBytes = 8 << 20;
/// On each side of a copy, so that the small overruns of an unchecked kernel stay harmless.
constexpr std::size_t slackWords = Allocation::slackBytes / sizeof(std::uint64_t);

/// The value that leaves any other as it is, repeated to fill a word.
std::uint64_t identityOf(const Tally& tally) {
  const std::uint64_t signBits = tally.elementBytes == 4 ? 0x8000'0000'8000'0000 : 0x8000'0000'0000'0000;
  switch (tally.kind) {
  case Tally::Kind::And:
  case Tally::Kind::UnsignedMin: return ~std::uint64_t{0};
  case Tally::Kind::Min: return ~signBits;
  case Tally::Kind::Max: return signBits;
  default: return 0;
  }
}

template <class T> T combine(Tally::Kind kind, T a, T b) {
  using Signed = std::make_signed_t<T>;
  switch (kind) {
  case Tally::Kind::Add: return a + b;
  case Tally::Kind::And: return a & b;
  case Tally::Kind::Or: return a | b;
  case Tally::Kind::Xor: return a ^ b;
  case Tally::Kind::Min: return std::min<Signed>(a, b);
  case Tally::Kind::Max: return std::max<Signed>(a, b);
  case Tally::Kind::UnsignedMin: return std::min(a, b);
  case Tally::Kind::UnsignedMax: return std::max(a, b);
  }
  __builtin_unreachable();
}

template <class T> void addCopy(const Tally& tally, const std::byte* copy, Span buffer) {
  const auto identity = static_cast<T>(identityOf(tally));
  for (T& element : std::span(reinterpret_cast<T*>(buffer.begin), (buffer.end - buffer.begin) / sizeof(T))) {
    T own = 0;
    std::memcpy(&own, std::exchange(copy, copy + sizeof own), sizeof own);
    if (own == identity)
      continue;
    const std::atomic_ref total(element);
    T old = total.load(std::memory_order_relaxed);
    while (combine(tally.kind, old, own) != old && !total.compare_exchange_weak(old, combine(tally.kind, old, own))) {
    }
  }
}

} // namespace

OwnTallies::OwnTallies(const Dispatch& dispatch, std::span<const compiler::LaunchFrame> shared, float shareNanoseconds)
    : shared_(shared) {
  try {
    makeCopies(dispatch, shareNanoseconds);
  } catch (const std::bad_alloc&) {
    copies_.clear();
    frame_.clear();
  }
}

void OwnTallies::makeCopies(const Dispatch& dispatch, float shareNanoseconds) {
  for (const Tally& tally : dispatch.variant.code.tallies) {
    const Span buffer = memoryOf(dispatch.launch.arguments[tally.parameter]);
    const std::uint64_t sizeBytes = buffer.end - buffer.begin;
    if (sizeBytes > mostCopiedBytes || buffer.begin % tally.elementBytes != 0 ||
        leastNanosecondsPerByte * static_cast<float>(sizeBytes + 2 * Allocation::slackBytes) > shareNanoseconds)
      continue;
    const std::size_t words = ceilDivide(sizeBytes, sizeof(std::uint64_t)) + 2 * slackWords;
    copies_.push_back({tally, buffer, std::vector(words, identityOf(tally))});
    if (frame_.empty())
      frame_.assign(shared_.begin(), shared_.end());
    std::byte* slot = reinterpret_cast<std::byte*>(frame_.data()) + dispatch.variant.argumentOffsets[tally.parameter];
    reinterpret_cast<compiler::PointerSlot*>(slot)->tally = &copies_.back().words[slackWords];
  }
}

void OwnTallies::addToBuffers() const {
  for (const auto& [tally, buffer, words] : copies_) {
    const auto* copy = reinterpret_cast<const std::byte*>(&words[slackWords]);
    (tally.elementBytes == 4 ? addCopy<std::uint32_t> : addCopy<std::uint64_t>)(tally, copy, buffer);
  }
}

} // namespace clarify::runtime
