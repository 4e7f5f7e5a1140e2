#include "runtime/svm_space.hpp"

#include "report/reporter.hpp"

namespace clarify::runtime {

void* SvmSpace::allocate(std::size_t sizeBytes, std::size_t alignmentBytes, cl_svm_mem_flags flags) {
  auto block = std::make_shared<SvmBlock>(sizeBytes, alignmentBytes, flags, report::currentCallSite());
  std::lock_guard lock(mutex_);
  blocks_.emplace(block->memory.data(), block);
  return block->memory.data();
}

bool SvmSpace::free(const void* pointer) {
  std::lock_guard lock(mutex_);
  return blocks_.erase(pointer) != 0;
}

std::shared_ptr<SvmBlock> SvmSpace::find(const void* pointer) const {
  std::lock_guard lock(mutex_);
  auto after = blocks_.upper_bound(pointer);
  if (after == blocks_.begin())
    return nullptr;
  const std::shared_ptr<SvmBlock>& block = std::prev(after)->second;
  return block->offsetOf(pointer) <= block->memory.size() ? block : nullptr;
}

} // namespace clarify::runtime
