#pragma once

#include "diagnose/command.hpp"

namespace clarify::diagnose {

/// A command's SVM lies elsewhere in a replay than it did in the program, so pointers into it must be translated.
/// Any aligned word whose value is such an address is taken for a pointer.
class SvmPointers {
public:
  void add(const capture::Memory& svm, std::byte* place);

  /// In `bytes`, from the program's addresses to the replay's.
  void translate(std::span<std::byte> bytes) const { move(bytes, &Block::recorded, &Block::replayed); }
  void restore(std::span<std::byte> bytes) const { move(bytes, &Block::replayed, &Block::recorded); }

private:
  struct Block {
    std::uint64_t recorded;
    std::uint64_t replayed;
    std::uint64_t sizeBytes;
  };

  void move(std::span<std::byte> bytes, std::uint64_t Block::* from, std::uint64_t Block::* to) const;

  std::vector<Block> blocks_;
};

} // namespace clarify::diagnose
