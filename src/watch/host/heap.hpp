#pragma once

#include "report/finding.hpp"
#include "watch/region.hpp"

#include <optional>

/// What is known of the program's heap: nothing, unless the command has preloaded its library and the program uses the
/// C library's allocator.
namespace clarify::watch::heap {

struct Block {
  Region bytes;
  report::CallSite allocated = report::CallSite::Unknown;
  report::CallSite freed = report::CallSite::Unknown;
};

/// A watched block that is about to be freed.
struct FreedMemory {
  Region bytes;
  std::uintptr_t caller = 0;
  bool byClarify = false;

  report::CallSite site() const;
};

bool isTracked();
/// An address in the code of the allocator that the program uses.
const void* allocator();

/// Whether `bytes` are quickly seen to lie in one live block.
bool surelyHolds(const Region& bytes);
/// The block in which `bytes` start, if they run past its end.
std::optional<Block> overrunBlock(const Region& bytes);
/// The block just below `address`, whose own bookkeeping the allocator keeps there.
std::optional<Block> blockEndingAt(std::uint64_t address);
/// Whether the address is surely in none of the program's live blocks, nor in memory that it has mapped.
bool isVacant(std::uint64_t address);
/// The block around `address` that the program has lately freed, if it has not been given the memory again. Unless it
/// `maySearch`, only one that starts there.
std::optional<Block> freedBlockAt(std::uint64_t address, bool maySearch);

/// Called under the lock. If it returns true, the block is kept from the allocator.
using FreeListener = bool (*)(const FreedMemory& freed);
/// Before any block is watched.
void setFreeListener(FreeListener listener);
/// Asks that the freeing of the block around `address` be told to the listener. Does nothing if its start is far away.
void watchBlock(std::uint64_t address);
/// Frees a block that was kept from the allocator when the program freed it.
void freeKeptBlock(std::uint64_t start);

} // namespace clarify::watch::heap
