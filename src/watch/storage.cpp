#include "watch/storage.hpp"

#include <fmt/core.h>

#include <deque>
#include <map>

namespace clarify::watch {
namespace {

[[clang::no_destroy]] std::map<std::uint64_t, std::shared_ptr<Storage>, std::greater<>> svmBlocks;
[[clang::no_destroy]] std::deque<FreedSvmBlock> freedBlocks; ///< Newest first.
constexpr std::size_t maxFreedBlocks = 16;

} // namespace

std::string Storage::name() const {
  return argumentName.empty() ? fmt::format("the {} of {} bytes", noun, sizeBytes)
                              : fmt::format("{} `{}`", noun, argumentName);
}

void addSvmBlock(std::shared_ptr<Storage> block) {
  std::uint64_t address = block->svmAddress;
  svmBlocks[address] = std::move(block);
}

void removeSvmBlock(Storage& block, report::CallSite freed) {
  if (freedBlocks.size() == maxFreedBlocks)
    freedBlocks.pop_back();
  freedBlocks.push_front({{block.svmAddress, block.sizeBytes}, block.created, freed});
  block.mappings.reset();
  block.findGap = nullptr;
  // Another thread may already have been given a new block at this address.
  if (svmBlockAt(block.svmAddress).get() == &block)
    svmBlocks.erase(block.svmAddress);
}

std::shared_ptr<Storage> svmBlockAt(std::uint64_t address) {
  auto below = svmBlocks.lower_bound(address);
  return below != svmBlocks.end() && address - below->first < below->second->sizeBytes ? below->second : nullptr;
}

std::optional<FreedSvmBlock> freedSvmBlockAt(std::uint64_t address) {
  for (const FreedSvmBlock& block : freedBlocks)
    if (address - block.bytes.start() < block.bytes.span())
      return block;
  return std::nullopt;
}

} // namespace clarify::watch
