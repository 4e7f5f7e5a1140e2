#pragma once

#include "report/finding.hpp"
#include "runtime/allocation.hpp"
#include "runtime/buffer_shadow.hpp"

#include <CL/cl.h>

#include <map>
#include <memory>
#include <mutex>

namespace clarify::runtime {

/// A command that uses a block shares it, so that freeing it too early harms nothing.
struct SvmBlock {
  SvmBlock(std::size_t sizeBytes, std::size_t alignmentBytes, cl_svm_mem_flags flags, report::CallSite created)
      : memory(sizeBytes, alignmentBytes), flags(flags), created(created),
        shadow(flags & CL_MEM_SVM_FINE_GRAIN_BUFFER ? nullptr : BufferShadow::create(memory.data(), sizeBytes, false)) {
  }

  std::size_t offsetOf(const void* pointer) const { return static_cast<const std::byte*>(pointer) - memory.data(); }

  Allocation memory;
  cl_svm_mem_flags flags;
  report::CallSite created;
  std::unique_ptr<BufferShadow> shadow; ///< Null for a fine-grained block, which the host writes unseen.
};

/// A context's blocks of shared virtual memory. Thread-safe.
class SvmSpace {
public:
  void* allocate(std::size_t sizeBytes, std::size_t alignmentBytes, cl_svm_mem_flags flags);
  /// False if no block starts at `pointer`.
  bool free(const void* pointer);
  /// The block that `pointer` points into or just past, or null.
  std::shared_ptr<SvmBlock> find(const void* pointer) const;

private:
  mutable std::mutex mutex_;
  std::map<const void*, std::shared_ptr<SvmBlock>> blocks_;
};

} // namespace clarify::runtime
