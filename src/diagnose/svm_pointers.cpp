#include "diagnose/svm_pointers.hpp"

#include <cstring>

namespace clarify::diagnose {

void SvmPointers::add(const capture::Memory& svm, std::byte* place) {
  blocks_.push_back({svm.svmAddress, reinterpret_cast<std::uint64_t>(place), svm.sizeBytes});
}

void SvmPointers::move(std::span<std::byte> bytes, std::uint64_t Block::* from, std::uint64_t Block::* to) const {
  if (blocks_.empty())
    return;
  std::vector<Block> sorted = blocks_;
  std::ranges::sort(sorted, {}, from);
  for (std::size_t at = 0; at + sizeof(std::uint64_t) <= bytes.size(); at += sizeof(std::uint64_t)) {
    std::uint64_t word = 0;
    std::memcpy(&word, &bytes[at], sizeof word);
    const auto after = std::ranges::upper_bound(sorted, word, {}, from);
    if (after == sorted.begin() || word - after[-1].*from > after[-1].sizeBytes)
      continue;
    word += after[-1].*to - after[-1].*from;
    std::memcpy(&bytes[at], &word, sizeof word);
  }
}

} // namespace clarify::diagnose
