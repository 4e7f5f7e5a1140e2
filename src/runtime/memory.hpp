#pragma once

#include "runtime/buffer_shadow.hpp"
#include "runtime/context.hpp"
#include "runtime/launch/launch.hpp"

#include <set>

namespace clarify::runtime {

class Memory;

/// Where a memory object's bytes come from: `parent`, else lent `hostPointer`, else a new allocation.
struct MemorySource {
  cl_mem_flags flags = 0;
  std::vector<cl_mem_properties> properties;
  void* hostPointer = nullptr; ///< Lent or to be copied, as `flags` say.
  Ref<Memory> parent;
  std::size_t offsetBytes = 0; ///< In `parent`.
};

/// A buffer or an image. The device works in the host's memory, so lent memory and maps are never copies.
class Memory : public ContextObject {
public:
  cl_mem_flags flags() const { return source_.flags; }
  const std::vector<cl_mem_properties>& properties() const { return source_.properties; }
  Memory* parent() const { return source_.parent.get(); }
  std::size_t offsetInParent() const { return source_.offsetBytes; }
  std::byte* data() const { return data_; }
  std::size_t size() const { return sizeBytes_; }
  void* lentPointer() const { return flags() & CL_MEM_USE_HOST_PTR ? data_ : nullptr; }
  bool usesSvm() const { return parent() ? parent()->usesSvm() : lentSvm_ != nullptr; }
  DestructorCallbacks& destructorCallbacks() { return destructorCallbacks_; }

  void addMapping(const void* pointer);
  /// False if `pointer` is not mapped.
  bool removeMapping(const void* pointer);
  std::size_t mapCount() const;

protected:
  Memory(ObjectKind kind, Context& context, MemorySource source, std::size_t sizeBytes);

  /// The host memory to take the first contents from, or null.
  const void* initialContents() const;

private:
  MemorySource source_;
  std::size_t sizeBytes_;
  std::byte* data_ = nullptr;
  std::unique_ptr<Allocation> allocation_;
  std::shared_ptr<SvmBlock> lentSvm_;
  mutable std::mutex mappingsMutex_;
  std::multiset<const void*> mappings_;
  DestructorCallbacks destructorCallbacks_; ///< Last, so that they run before the parent's.
};

class Buffer final : public Memory {
public:
  Buffer(Context& context, MemorySource source, std::size_t sizeBytes);

  MemoryArgument argument() const;
  /// A sub-buffer's is its parent's. Null if what is initialised is not followed.
  BufferShadow* shadow() const { return parent() ? static_cast<const Buffer*>(parent())->shadow() : shadow_.get(); }

private:
  std::unique_ptr<BufferShadow> shadow_;
  report::CallSite created_;
};

/// Memory with the kernel access that `flags` allow.
MemoryArgument makeMemoryArgument(std::byte* base, std::size_t sizeBytes, cl_mem_flags flags, report::CallSite created);

} // namespace clarify::runtime
