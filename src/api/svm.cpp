#include "api/entry_points.hpp"
#include "api/memory_rules.hpp"

#include <bit>

namespace clarify::api {
namespace {

using runtime::placeAt;
using runtime::SvmBlock;

/// The block that holds the range, or null if the pointer is the host's own.
std::shared_ptr<SvmBlock> findRange(Context& context, const void* pointer, const Name& name, size_t size) {
  if (!pointer)
    fail(CL_INVALID_VALUE, "{} is NULL", name.text());
  std::shared_ptr<SvmBlock> block = context.svm().find(pointer);
  if (block && size > block->memory.size() - block->offsetOf(pointer))
    fail(CL_INVALID_VALUE, "{} bytes at offset {} do not fit in the SVM block of {}, which has {} bytes", size,
         block->offsetOf(pointer), name.text(), block->memory.size());
  return block;
}

std::shared_ptr<SvmBlock> requireSvmRange(Context& context, const void* pointer, const Name& name, size_t size) {
  std::shared_ptr<SvmBlock> block = findRange(context, pointer, name, size);
  if (!block)
    fail(CL_INVALID_VALUE, "{} is {}, which is in no live block from clSVMAlloc in this context", name.text(), pointer);
  return block;
}

Placement placeIn(const std::shared_ptr<SvmBlock>& block, const void* pointer) {
  return {.start = placeAt(pointer).start, .shadow = block ? block->shadow.get() : nullptr};
}

void* CL_API_CALL clSVMAlloc(cl_context contextHandle, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
  return apiCreate(__func__, nullptr, [&] {
    Ref<Context> context = resolve<Context>(contextHandle, "context");
    require(!(flags & CL_MEM_SVM_ATOMICS), CL_INVALID_VALUE, "the device does not support CL_MEM_SVM_ATOMICS");
    require(!(flags & ~(kernelAccessFlags | CL_MEM_SVM_FINE_GRAIN_BUFFER)), CL_INVALID_VALUE,
            "flags {:#x} has bits that are not SVM flags", flags);
    requireOneKernelAccess(flags);
    requireAllocatable(size, CL_INVALID_BUFFER_SIZE);
    require(std::popcount(alignment) <= 1 && alignment <= runtime::Allocation::maxAlignmentBytes, CL_INVALID_VALUE,
            "alignment is {}, neither 0 nor a power of two up to {}", alignment,
            runtime::Allocation::maxAlignmentBytes);
    return context->svm().allocate(size, alignment, flags);
  });
}

void CL_API_CALL clSVMFree(cl_context contextHandle, void* pointer) {
  apiCall(__func__, [&] {
    Ref<Context> context = resolve<Context>(contextHandle, "context");
    require(!pointer || context->svm().free(pointer), CL_INVALID_VALUE,
            "svm_pointer {} did not come from clSVMAlloc in this context, or has been freed already", pointer);
  });
}

cl_int CL_API_CALL clEnqueueSVMFree(cl_command_queue queueHandle, cl_uint count, void** list,
                                    void(CL_CALLBACK* freeFunction)(cl_command_queue, cl_uint, void**, void*),
                                    void* userData, cl_uint waitCount, const cl_event* waitHandles,
                                    cl_event* eventOut) {
  return apiCall(__func__, [&] {
    Enqueue enqueue(queueHandle, waitCount, waitHandles, eventOut);
    requireCountMatches(count, "num_svm_pointers", list, "svm_pointers");
    enqueue.submit(CL_COMMAND_SVM_FREE, CL_FALSE,
                   [=, &context = enqueue.context(), pointers = std::vector(list, list + count)]() mutable {
                     if (freeFunction)
                       return freeFunction(queueHandle, count, pointers.data(), userData);
                     for (const void* pointer : pointers)
                       context.svm().free(pointer);
                   });
  });
}

cl_int CL_API_CALL clEnqueueSVMMemcpy(cl_command_queue queueHandle, cl_bool blocking, void* target, const void* source,
                                      size_t size, cl_uint waitCount, const cl_event* waitHandles, cl_event* eventOut) {
  return apiCall(__func__, [&] {
    Enqueue enqueue(queueHandle, waitCount, waitHandles, eventOut);
    std::shared_ptr<SvmBlock> targetBlock = findRange(enqueue.context(), target, "dst_ptr", size);
    std::shared_ptr<SvmBlock> sourceBlock = findRange(enqueue.context(), source, "src_ptr", size);
    requireNoOverlap(placeAt(target), placeAt(source), {size, 1, 1});
    const Placement from = placeIn(sourceBlock, source);
    if (targetBlock)
      enqueue.submitCopy(CL_COMMAND_SVM_MEMCPY, blocking, placeIn(targetBlock, target), from, {size, 1, 1}, targetBlock,
                         sourceBlock);
    else
      enqueue.submitRead(CL_COMMAND_SVM_MEMCPY, blocking, placeAt(target), from, {size, 1, 1}, sourceBlock);
  });
}

cl_int CL_API_CALL clEnqueueSVMMemFill(cl_command_queue queueHandle, void* pointer, const void* patternBytes,
                                       size_t patternSize, size_t size, cl_uint waitCount, const cl_event* waitHandles,
                                       cl_event* eventOut) {
  return apiCall(__func__, [&] {
    Enqueue enqueue(queueHandle, waitCount, waitHandles, eventOut);
    std::shared_ptr<SvmBlock> block = findRange(enqueue.context(), pointer, "svm_ptr", size);
    runtime::Pattern pattern = readPattern(patternBytes, patternSize, size);
    require(reinterpret_cast<std::uintptr_t>(pointer) % patternSize == 0, CL_INVALID_VALUE,
            "svm_ptr {} is not aligned to pattern_size {}", pointer, patternSize);
    enqueue.submitFill(CL_COMMAND_SVM_MEMFILL, placeIn(block, pointer), {size, 1, 1}, pattern, block);
  });
}

cl_int CL_API_CALL clEnqueueSVMMap(cl_command_queue queueHandle, cl_bool blocking, cl_map_flags flags, void* pointer,
                                   size_t size, cl_uint waitCount, const cl_event* waitHandles, cl_event* eventOut) {
  return apiCall(__func__, [&] {
    Enqueue enqueue(queueHandle, waitCount, waitHandles, eventOut);
    std::shared_ptr<SvmBlock> block = requireSvmRange(enqueue.context(), pointer, "svm_ptr", size);
    require(size != 0, CL_INVALID_VALUE, "size is 0");
    requireMapFlags(flags);
    enqueue.submit(CL_COMMAND_SVM_MAP, blocking, [=, site = report::currentCallSite()] {
      followMap(placeIn(block, pointer), size, flags & CL_MAP_READ, flags != CL_MAP_READ, site);
    });
  });
}

cl_int CL_API_CALL clEnqueueSVMUnmap(cl_command_queue queueHandle, void* pointer, cl_uint waitCount,
                                     const cl_event* waitHandles, cl_event* eventOut) {
  return apiCall(__func__, [&] {
    Enqueue enqueue(queueHandle, waitCount, waitHandles, eventOut);
    requireSvmRange(enqueue.context(), pointer, "svm_ptr", 0);
    enqueue.submitEmpty(CL_COMMAND_SVM_UNMAP);
  });
}

cl_int CL_API_CALL clEnqueueSVMMigrateMem(cl_command_queue queueHandle, cl_uint count, const void** pointers,
                                          const size_t* sizes, cl_mem_migration_flags flags, cl_uint waitCount,
                                          const cl_event* waitHandles, cl_event* eventOut) {
  return apiCall(__func__, [&] {
    Enqueue enqueue(queueHandle, waitCount, waitHandles, eventOut);
    requireList(count, "num_svm_pointers", pointers, "svm_pointers");
    for (cl_uint i = 0; i < count; ++i)
      requireSvmRange(enqueue.context(), pointers[i], {"svm_pointers", i}, sizes ? sizes[i] : 0);
    requireMigrationFlags(flags);
    enqueue.submitEmpty(CL_COMMAND_SVM_MIGRATE_MEM);
  });
}

} // namespace

void addSvmEntryPoints(cl_icd_dispatch& table) {
  table.clSVMAlloc = clSVMAlloc;
  table.clSVMFree = clSVMFree;
  table.clEnqueueSVMFree = clEnqueueSVMFree;
  table.clEnqueueSVMMemcpy = clEnqueueSVMMemcpy;
  table.clEnqueueSVMMemFill = clEnqueueSVMMemFill;
  table.clEnqueueSVMMap = clEnqueueSVMMap;
  table.clEnqueueSVMUnmap = clEnqueueSVMUnmap;
  table.clEnqueueSVMMigrateMem = clEnqueueSVMMigrateMem;
}

} // namespace clarify::api
