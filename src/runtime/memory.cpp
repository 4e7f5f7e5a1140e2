#include "runtime/memory.hpp"

#include "report/reporter.hpp"
#include "runtime/transfer.hpp"

namespace clarify::runtime {

Memory::Memory(ObjectKind kind, Context& context, MemorySource source, std::size_t sizeBytes)
    : ContextObject(kind, context), source_(std::move(source)), sizeBytes_(sizeBytes) {
  if (parent()) {
    data_ = parent()->data() + source_.offsetBytes;
  } else if (flags() & CL_MEM_USE_HOST_PTR) {
    data_ = static_cast<std::byte*>(source_.hostPointer);
    lentSvm_ = context.svm().find(data_);
    if (lentSvm_ && lentSvm_->shadow)
      lentSvm_->shadow->abandon();
  } else {
    // What a faulty program does under the checks must not depend on what the memory held before.
    allocation_ = std::make_unique<Allocation>(
        sizeBytes, 1, report::enabledChecks().empty() ? Allocation::Contents::Any : Allocation::Contents::Zero);
    data_ = allocation_->data();
  }
}

const void* Memory::initialContents() const { return allocation_ ? source_.hostPointer : nullptr; }

void Memory::addMapping(const void* pointer) {
  std::lock_guard lock(mappingsMutex_);
  mappings_.insert(pointer);
}

bool Memory::removeMapping(const void* pointer) {
  std::lock_guard lock(mappingsMutex_);
  return !mappings_.extract(pointer).empty();
}

std::size_t Memory::mapCount() const {
  std::lock_guard lock(mappingsMutex_);
  return mappings_.size();
}

Buffer::Buffer(Context& context, MemorySource source, std::size_t sizeBytes)
    : Memory(ObjectKind::Buffer, context, std::move(source), sizeBytes), created_(report::currentCallSite()) {
  if (const void* contents = initialContents())
    copyBox({data()}, placeAt(contents), {sizeBytes, 1, 1});
  if (!parent() && !usesSvm())
    shadow_ = BufferShadow::create(data(), sizeBytes, lentPointer() || initialContents());
}

MemoryArgument Buffer::argument() const {
  MemoryArgument argument = makeMemoryArgument(data(), size(), flags(), created_);
  argument.shadow = shadow();
  return argument;
}

MemoryArgument makeMemoryArgument(std::byte* base, std::size_t sizeBytes, cl_mem_flags flags,
                                  report::CallSite created) {
  return {.base = base,
          .sizeBytes = sizeBytes,
          .readable = !(flags & CL_MEM_WRITE_ONLY),
          .writable = !(flags & CL_MEM_READ_ONLY),
          .created = created};
}

} // namespace clarify::runtime
