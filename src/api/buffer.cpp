#include "api/capabilities.hpp"
#include "api/entry_points.hpp"
#include "api/memory_rules.hpp"

namespace clarify::api {
namespace {

using runtime::placeAt;

cl_mem createBuffer(cl_context contextHandle, const cl_mem_properties* properties, cl_mem_flags flags, size_t size,
                    void* hostPointer) {
  Ref<Context> context = resolve<Context>(contextHandle, "context");
  runtime::MemorySource source = sourceFromHost(properties, flags, hostPointer);
  requireAllocatable(size, CL_INVALID_BUFFER_SIZE);
  if (auto block = flags & CL_MEM_USE_HOST_PTR ? context->svm().find(hostPointer) : nullptr)
    require(size <= block->memory.size() - block->offsetOf(hostPointer), CL_INVALID_BUFFER_SIZE,
            "{} bytes at offset {} do not fit in the SVM block of host_ptr, which has {} bytes", size,
            block->offsetOf(hostPointer), block->memory.size());
  return publish(makeRef<Buffer>(*context, std::move(source), size));
}

Placement placeRange(const Buffer& buffer, const char* name, size_t offset, size_t size) {
  requireRange(buffer, name, offset, size);
  return {.start = buffer.data() + offset, .shadow = buffer.shadow()};
}

cl_mem CL_API_CALL clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* hostPointer,
                                  cl_int* errorOut) {
  return apiCreate(__func__, errorOut, [&] { return createBuffer(context, nullptr, flags, size, hostPointer); });
}

cl_mem CL_API_CALL clCreateBufferWithProperties(cl_context context, const cl_mem_properties* properties,
                                                cl_mem_flags flags, size_t size, void* hostPointer, cl_int* errorOut) {
  return apiCreate(__func__, errorOut, [&] { return createBuffer(context, properties, flags, size, hostPointer); });
}

cl_mem CL_API_CALL clCreateSubBuffer(cl_mem handle, cl_mem_flags flags, cl_buffer_create_type type, const void* info,
                                     cl_int* errorOut) {
  return apiCreate(__func__, errorOut, [&] {
    Ref<Buffer> parent = resolve<Buffer>(handle, "buffer");
    require(!parent->parent(), CL_INVALID_MEM_OBJECT, "buffer is itself a sub-buffer");
    runtime::MemorySource source = sourceFromParent(nullptr, flags, parent);
    require(type == CL_BUFFER_CREATE_TYPE_REGION, CL_INVALID_VALUE,
            "buffer_create_type is {:#x}, not CL_BUFFER_CREATE_TYPE_REGION", type);
    requirePointer(info, "buffer_create_info");
    auto [origin, size] = *static_cast<const cl_buffer_region*>(info);
    requireRange(*parent, "buffer", origin, size);
    require(size != 0, CL_INVALID_BUFFER_SIZE, "the region's size is 0");
    const std::uint64_t alignmentBytes = deviceLimit(CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
    require(origin % alignmentBytes == 0, CL_MISALIGNED_SUB_BUFFER_OFFSET,
            "the region's origin {} is not a multiple of {} bytes (CL_DEVICE_MEM_BASE_ADDR_ALIGN, which is in bits)",
            origin, alignmentBytes);
    source.offsetBytes = origin;
    return publish(makeRef<Buffer>(parent->context(), std::move(source), size));
  });
}

cl_int CL_API_CALL clEnqueueReadBuffer(cl_command_queue queueHandle, cl_mem handle, cl_bool blocking, size_t offset,
                                       size_t size, void* ptr, cl_uint waitCount, const cl_event* waitHandles,
                                       cl_event* eventOut) {
  return apiCall(__func__, [&] {
    Enqueue enqueue(queueHandle, waitCount, waitHandles, eventOut);
    Ref<Buffer> buffer = enqueue.resolve<Buffer>(handle, "buffer");
    Placement from = placeRange(*buffer, "buffer", offset, size);
    requirePointer(ptr, "ptr");
    requireHostReadable(*buffer);
    enqueue.submitRead(CL_COMMAND_READ_BUFFER, blocking, placeAt(ptr), from, {size, 1, 1}, buffer);
  });
}

cl_int CL_API_CALL clEnqueueWriteBuffer(cl_command_queue queueHandle, cl_mem handle, cl_bool blocking, size_t offset,
                                        size_t size, const void* ptr, cl_uint waitCount, const cl_event* waitHandles,
                                        cl_event* eventOut) {
  return apiCall(__func__, [&] {
    Enqueue enqueue(queueHandle, waitCount, waitHandles, eventOut);
    Ref<Buffer> buffer = enqueue.resolve<Buffer>(handle, "buffer");
    Placement to = placeRange(*buffer, "buffer", offset, size);
    requirePointer(ptr, "ptr");
    requireHostWritable(*buffer);
    enqueue.submitCopy(CL_COMMAND_WRITE_BUFFER, blocking, to, placeAt(ptr), {size, 1, 1}, buffer);
  });
}

cl_int CL_API_CALL clEnqueueCopyBuffer(cl_command_queue queueHandle, cl_mem sourceHandle, cl_mem targetHandle,
                                       size_t sourceOffset, size_t targetOffset, size_t size, cl_uint waitCount,
                                       const cl_event* waitHandles, cl_event* eventOut) {
  return apiCall(__func__, [&] {
    Enqueue enqueue(queueHandle, waitCount, waitHandles, eventOut);
    Ref<Buffer> source = enqueue.resolve<Buffer>(sourceHandle, "src_buffer");
    Ref<Buffer> target = enqueue.resolve<Buffer>(targetHandle, "dst_buffer");
    Placement from = placeRange(*source, "src_buffer", sourceOffset, size);
    Placement to = placeRange(*target, "dst_buffer", targetOffset, size);
    requireNoOverlap(to, from, {size, 1, 1});
    enqueue.submitCopy(CL_COMMAND_COPY_BUFFER, CL_FALSE, to, from, {size, 1, 1}, source, target);
  });
}

cl_int CL_API_CALL clEnqueueFillBuffer(cl_command_queue queueHandle, cl_mem handle, const void* patternBytes,
                                       size_t patternSize, size_t offset, size_t size, cl_uint waitCount,
                                       const cl_event* waitHandles, cl_event* eventOut) {
  return apiCall(__func__, [&] {
    Enqueue enqueue(queueHandle, waitCount, waitHandles, eventOut);
    Ref<Buffer> buffer = enqueue.resolve<Buffer>(handle, "buffer");
    Placement to = placeRange(*buffer, "buffer", offset, size);
    runtime::Pattern pattern = readPattern(patternBytes, patternSize, size);
    require(offset % patternSize == 0, CL_INVALID_VALUE, "offset {} is not a multiple of pattern_size {}", offset,
            patternSize);
    enqueue.submitFill(CL_COMMAND_FILL_BUFFER, to, {size, 1, 1}, pattern, buffer);
  });
}

void* CL_API_CALL clEnqueueMapBuffer(cl_command_queue queueHandle, cl_mem handle, cl_bool blocking, cl_map_flags flags,
                                     size_t offset, size_t size, cl_uint waitCount, const cl_event* waitHandles,
                                     cl_event* eventOut, cl_int* errorOut) {
  return apiCreate(__func__, errorOut, [&] {
    Enqueue enqueue(queueHandle, waitCount, waitHandles, eventOut);
    Ref<Buffer> buffer = enqueue.resolve<Buffer>(handle, "buffer");
    Placement mapped = placeRange(*buffer, "buffer", offset, size);
    require(size != 0, CL_INVALID_VALUE, "size is 0");
    return submitMap(enqueue, CL_COMMAND_MAP_BUFFER, blocking, flags, *buffer, mapped, size);
  });
}

} // namespace

void addBufferEntryPoints(cl_icd_dispatch& table) {
  table.clCreateBuffer = clCreateBuffer;
  table.clCreateBufferWithProperties = clCreateBufferWithProperties;
  table.clCreateSubBuffer = clCreateSubBuffer;
  table.clEnqueueReadBuffer = clEnqueueReadBuffer;
  table.clEnqueueWriteBuffer = clEnqueueWriteBuffer;
  table.clEnqueueCopyBuffer = clEnqueueCopyBuffer;
  table.clEnqueueFillBuffer = clEnqueueFillBuffer;
  table.clEnqueueMapBuffer = clEnqueueMapBuffer;
}

} // namespace clarify::api
