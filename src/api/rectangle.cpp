#include "api/entry_points.hpp"
#include "api/memory_rules.hpp"
#include "runtime/saturating.hpp"

namespace clarify::api {
namespace {

using runtime::saturatingMultiplyAdd;

/// One side of a transfer. Its parameters' names start with `prefix`.
class Rectangle {
public:
  Rectangle(const char* prefix, const size_t* origin, const Size3& region, size_t rowPitch, size_t slicePitch)
      : prefix_(prefix), region_(region), rowPitch_(rowPitch != 0 ? rowPitch : region[0]), slicePitch_(slicePitch) {
    require(origin != nullptr, CL_INVALID_VALUE, "{}_origin is NULL", prefix);
    origin_ = {origin[0], origin[1], origin[2]};
    require(rowPitch_ >= region[0], CL_INVALID_VALUE, "{}_row_pitch {} is less than region[0], {} bytes", prefix,
            rowPitch, region[0]);
    std::uint64_t sliceBytes = saturatingMultiplyAdd(region[1], rowPitch_);
    if (slicePitch == 0)
      slicePitch_ = sliceBytes;
    require(slicePitch_ >= sliceBytes, CL_INVALID_VALUE, "{}_slice_pitch {} is less than {} rows of {} bytes", prefix,
            slicePitch, region[1], rowPitch_);
    require(slicePitch % rowPitch_ == 0, CL_INVALID_VALUE, "{}_slice_pitch {} is not a multiple of the row pitch, {}",
            prefix, slicePitch, rowPitch_);
  }

  Placement placeIn(const Buffer& buffer, const char* name) const {
    if (endOffset() > buffer.size())
      throw ApiError{CL_INVALID_VALUE,
                     fmt::format("region {} at {}_origin {}, with pitches {} and {}, needs {} bytes, but {} has {}",
                                 formatSizes(region_), prefix_, formatSizes(origin_), rowPitch_, slicePitch_,
                                 endOffset(), name, buffer.size()),
                     "element 0 of an origin or a region is in bytes, element 1 in rows, and element 2 in slices"};
    Placement box = place(buffer.data());
    box.shadow = buffer.shadow();
    return box;
  }

  Placement placeOnHost(const void* ptr) const {
    requirePointer(ptr, "ptr");
    require(endOffset() <= PTRDIFF_MAX, CL_INVALID_VALUE, "the host's rectangle is larger than the address space");
    return place(runtime::placeAt(ptr).start);
  }

private:
  std::uint64_t offsetOf(const Size3& position, std::uint64_t base = 0) const {
    std::uint64_t inRow = runtime::saturatingAdd(base, position[0]);
    return saturatingMultiplyAdd(position[2], slicePitch_, saturatingMultiplyAdd(position[1], rowPitch_, inRow));
  }
  std::uint64_t endOffset() const { return offsetOf({region_[0], region_[1] - 1, region_[2] - 1}, offsetOf(origin_)); }
  Placement place(std::byte* base) const { return {base + offsetOf(origin_), rowPitch_, slicePitch_}; }

  const char* prefix_;
  Size3 origin_{};
  Size3 region_;
  std::uint64_t rowPitch_;
  std::uint64_t slicePitch_;
};

cl_int CL_API_CALL clEnqueueReadBufferRect(cl_command_queue queueHandle, cl_mem handle, cl_bool blocking,
                                           const size_t* bufferOrigin, const size_t* hostOrigin, const size_t* region,
                                           size_t bufferRowPitch, size_t bufferSlicePitch, size_t hostRowPitch,
                                           size_t hostSlicePitch, void* ptr, cl_uint waitCount,
                                           const cl_event* waitHandles, cl_event* eventOut) {
  return apiCall(__func__, [&] {
    Enqueue enqueue(queueHandle, waitCount, waitHandles, eventOut);
    Ref<Buffer> buffer = enqueue.resolve<Buffer>(handle, "buffer");
    Size3 extent = readRegion(region);
    Placement from =
        Rectangle("buffer", bufferOrigin, extent, bufferRowPitch, bufferSlicePitch).placeIn(*buffer, "buffer");
    Placement to = Rectangle("host", hostOrigin, extent, hostRowPitch, hostSlicePitch).placeOnHost(ptr);
    requireHostReadable(*buffer);
    enqueue.submitRead(CL_COMMAND_READ_BUFFER_RECT, blocking, to, from, extent, buffer);
  });
}

cl_int CL_API_CALL clEnqueueWriteBufferRect(cl_command_queue queueHandle, cl_mem handle, cl_bool blocking,
                                            const size_t* bufferOrigin, const size_t* hostOrigin, const size_t* region,
                                            size_t bufferRowPitch, size_t bufferSlicePitch, size_t hostRowPitch,
                                            size_t hostSlicePitch, const void* ptr, cl_uint waitCount,
                                            const cl_event* waitHandles, cl_event* eventOut) {
  return apiCall(__func__, [&] {
    Enqueue enqueue(queueHandle, waitCount, waitHandles, eventOut);
    Ref<Buffer> buffer = enqueue.resolve<Buffer>(handle, "buffer");
    Size3 extent = readRegion(region);
    Placement to =
        Rectangle("buffer", bufferOrigin, extent, bufferRowPitch, bufferSlicePitch).placeIn(*buffer, "buffer");
    Placement from = Rectangle("host", hostOrigin, extent, hostRowPitch, hostSlicePitch).placeOnHost(ptr);
    requireHostWritable(*buffer);
    enqueue.submitCopy(CL_COMMAND_WRITE_BUFFER_RECT, blocking, to, from, extent, buffer);
  });
}

cl_int CL_API_CALL clEnqueueCopyBufferRect(cl_command_queue queueHandle, cl_mem sourceHandle, cl_mem targetHandle,
                                           const size_t* sourceOrigin, const size_t* targetOrigin, const size_t* region,
                                           size_t sourceRowPitch, size_t sourceSlicePitch, size_t targetRowPitch,
                                           size_t targetSlicePitch, cl_uint waitCount, const cl_event* waitHandles,
                                           cl_event* eventOut) {
  return apiCall(__func__, [&] {
    Enqueue enqueue(queueHandle, waitCount, waitHandles, eventOut);
    Ref<Buffer> source = enqueue.resolve<Buffer>(sourceHandle, "src_buffer");
    Ref<Buffer> target = enqueue.resolve<Buffer>(targetHandle, "dst_buffer");
    Size3 extent = readRegion(region);
    Rectangle sourceSide("src", sourceOrigin, extent, sourceRowPitch, sourceSlicePitch);
    Rectangle targetSide("dst", targetOrigin, extent, targetRowPitch, targetSlicePitch);
    Placement from = sourceSide.placeIn(*source, "src_buffer");
    Placement to = targetSide.placeIn(*target, "dst_buffer");
    require(sourceHandle != targetHandle ||
                (to.rowPitchBytes == from.rowPitchBytes && to.slicePitchBytes == from.slicePitchBytes),
            CL_INVALID_VALUE,
            "within one buffer the pitches must agree, but the source's are {} and {}, and the destination's {} and {}",
            from.rowPitchBytes, from.slicePitchBytes, to.rowPitchBytes, to.slicePitchBytes);
    requireNoOverlap(to, from, extent);
    enqueue.submitCopy(CL_COMMAND_COPY_BUFFER_RECT, CL_FALSE, to, from, extent, source, target);
  });
}

} // namespace

void addRectangleEntryPoints(cl_icd_dispatch& table) {
  table.clEnqueueReadBufferRect = clEnqueueReadBufferRect;
  table.clEnqueueWriteBufferRect = clEnqueueWriteBufferRect;
  table.clEnqueueCopyBufferRect = clEnqueueCopyBufferRect;
}

} // namespace clarify::api
