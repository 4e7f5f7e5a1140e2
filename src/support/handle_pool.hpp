#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace clarify {

/// What an application's handles point to. An ICD loader reads through a handle before we see it, so a slot is never
/// freed, and a retired one is reused only after thousands of others. `Slot` has a member `Slot* nextRetired`.
template <class Slot> class HandlePool {
public:
  Slot& take() {
    if (retiredCount_ > retiredSlotsKept) {
      --retiredCount_;
      return *std::exchange(oldestRetired_, oldestRetired_->nextRetired);
    }
    if (chunks_.empty() || usedInLastChunk_ == chunks_.back().size()) {
      chunks_.emplace_back(firstChunkSlots << chunks_.size());
      usedInLastChunk_ = 0;
    }
    return chunks_.back()[usedInLastChunk_++];
  }

  void retire(Slot& slot) {
    (retiredCount_++ == 0 ? oldestRetired_ : newestRetired_->nextRetired) = &slot;
    newestRetired_ = &slot;
  }

  /// Safe with any address. Null unless it is that of a slot which has been taken.
  Slot* find(const void* address) {
    for (std::vector<Slot>& chunk : chunks_) {
      const std::size_t used = &chunk == &chunks_.back() ? usedInLastChunk_ : chunk.size();
      const auto offset = reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(chunk.data());
      if (offset < used * sizeof(Slot) && offset % sizeof(Slot) == 0)
        return &chunk[offset / sizeof(Slot)];
    }
    return nullptr;
  }

private:
  static constexpr std::size_t firstChunkSlots = 512;
  static constexpr std::size_t retiredSlotsKept = 16384;

  std::vector<std::vector<Slot>> chunks_;
  std::size_t usedInLastChunk_ = 0;
  Slot* oldestRetired_ = nullptr;
  Slot* newestRetired_ = nullptr;
  std::size_t retiredCount_ = 0;
};

} // namespace clarify
