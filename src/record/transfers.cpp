// Reading, writing, copying, filling and mapping buffers, images and SVM.

#include "capture/layout.hpp"
#include "record/entries.hpp"
#include "record/sequence.hpp"

#include <algorithm>

namespace clarify::record {
namespace {

using Size = std::size_t;
using Kind = capture::Transfer::Kind;

capture::Size3 sizesOf(const Size* sizes) {
  return sizes != nullptr ? capture::Size3{sizes[0], sizes[1], sizes[2]} : capture::Size3{};
}

/// One end of a transfer.
struct Side {
  std::shared_ptr<Memory> memory;
  const void* pointer = nullptr; ///< Of the host's end.
  capture::Place place;
};

Side object(cl_mem handle, capture::Size3 origin, Size rowPitch = 0, Size slicePitch = 0) {
  return {Memories::find(handle), nullptr, {0, origin, rowPitch, slicePitch}};
}

Side host(const void* pointer, capture::Size3 origin = {}, Size rowPitch = 0, Size slicePitch = 0) {
  return {nullptr, pointer, {0, origin, rowPitch, slicePitch}};
}

Side svmOrHost(const void* pointer) {
  std::shared_ptr<Memory> memory = svmAt(pointer);
  if (!memory)
    return host(pointer);
  return {memory, nullptr, {.origin = {reinterpret_cast<std::uintptr_t>(pointer) - memory->shape.svmAddress}}};
}

/// A transfer on its way to the driver. It holds the lock.
class Call {
public:
  Call(const char* function, cl_command_queue queue, Waits waits, cl_event* event, cl_bool blocking = CL_FALSE)
      : function_(function), command_{queue, waits, event, blocking} {}

  /// `transfer` lacks its two places.
  Recording& describe(capture::Transfer transfer, const Side& from, const Side& to) {
    Recording& recording = *(command_.recording = std::make_unique<Recording>(function_, command_.queue));
    transfer.source = from.place;
    transfer.destination = to.place;
    recording.source = from.memory;
    recording.destination = to.memory;
    recording.hostPointer = from.pointer != nullptr ? from.pointer : to.pointer;
    capture::Ends ends{from.memory ? &from.memory->shape : nullptr, to.memory ? &to.memory->shape : nullptr};
    bool lacksPointer =
        recording.hostPointer == nullptr && (transfer.kind == Kind::Read || transfer.kind == Kind::Write);
    if (session::isNarrowed())
      recording.leaveOut("");
    if (!isWellFormed(transfer, ends) || lacksPointer)
      recording.leaveOut("the driver accepted arguments that the specification does not");
    auto extentOf = [](const std::optional<capture::Rows>& rows) {
      return rows ? Extent{rows->start, rows->end()} : Extent();
    };
    if (from.memory)
      recording.use({from.memory, extentOf(sourceRowsOf(transfer, ends)), false});
    if (to.memory)
      recording.use({to.memory, extentOf(destinationRowsOf(transfer, ends)), true});
    recording.work = std::move(transfer);
    return recording;
  }

  /// A read if the host's pointer is writable, else a write.
  template <class Pointer> void describeWithHost(capture::Transfer transfer, const Side& device, const Side& host) {
    constexpr bool isWrite = std::is_const_v<std::remove_pointer_t<Pointer>>;
    transfer.kind = isWrite ? Kind::Write : Kind::Read;
    describe(std::move(transfer), isWrite ? host : device, isWrite ? device : host);
  }

  cl_int submitAs(const Enqueue& enqueue) { return record::submit(lock_, std::move(command_), enqueue); }

  /// For a function whose arguments are the queue, `arguments`, and the three about events.
  template <auto Function> cl_int submit(auto... arguments) {
    return submitAs([&, queue = command_.queue](cl_bool, Waits waits, cl_event* event) {
      return (vendorOf(queue).*Function)(queue, arguments..., waits.count, waits.events, event);
    });
  }

  /// The same, with the object and the blocking flag after the queue.
  template <auto Function> cl_int submitBlockable(cl_mem memory, auto... arguments) {
    return submitAs([&, queue = command_.queue](cl_bool blocking, Waits waits, cl_event* event) {
      return (vendorOf(queue).*Function)(queue, memory, blocking, arguments..., waits.count, waits.events, event);
    });
  }

  /// `enqueue` is also given where to put the pointer and the pitches.
  void* map(const Side& from, capture::Size3 region, cl_map_flags flags, cl_int* statusOut, auto&& enqueue) {
    bool isRead = (flags & CL_MAP_WRITE_INVALIDATE_REGION) == 0;
    Recording* recording = isRead ? &describe({.kind = Kind::Map, .region = region}, from, {}) : nullptr;
    Mapping mapping{.isWritable = flags != CL_MAP_READ,
                    .unmap = {.kind = Kind::Unmap, .destination = from.place, .region = region}};
    cl_int status = submitAs([&](cl_bool blocking, Waits waits, cl_event* event) {
      cl_int outcome = enqueue(blocking, waits, event, mapping);
      if (recording != nullptr) {
        recording->hostPointer = mapping.pointer;
        recording->mappedRowPitch = mapping.unmap.source.rowPitch;
        recording->mappedSlicePitch = mapping.unmap.source.slicePitch;
      }
      return outcome;
    });
    if (status == CL_SUCCESS && from.memory)
      from.memory->root().mappings.push_back(mapping);
    if (statusOut != nullptr)
      *statusOut = status;
    return status == CL_SUCCESS ? mapping.pointer : nullptr;
  }

  /// Of several mappings at one address, a writable one ends last: which the program means cannot be known.
  void describeUnmap(const std::shared_ptr<Memory>& memory, const void* pointer) {
    if (!memory)
      return;
    std::vector<Mapping>& mappings = memory->root().mappings;
    auto ended = std::ranges::min_element(mappings, {}, [&](const Mapping& mapping) {
      return std::pair(mapping.pointer != pointer, mapping.isWritable);
    });
    if (ended == mappings.end() || ended->pointer != pointer)
      return;
    Mapping mapping = *ended;
    mappings.erase(ended);
    if (mapping.isWritable)
      describe(mapping.unmap, {nullptr, pointer, mapping.unmap.source}, {memory, nullptr, mapping.unmap.destination});
  }

private:
  session::Lock lock_ = session::lock();
  const char* function_;
  Command command_;
};

template <class Pointer> constexpr const char* choose(const char* read, const char* write) {
  return std::is_const_v<std::remove_pointer_t<Pointer>> ? write : read;
}

template <auto Function, class Pointer>
cl_int transferBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, Size offset, Size size, Pointer pointer,
                      cl_uint waitCount, const cl_event* waits, cl_event* event) {
  Call call(choose<Pointer>("clEnqueueReadBuffer", "clEnqueueWriteBuffer"), queue, {waitCount, waits}, event, blocking);
  if (size != 0)
    call.describeWithHost<Pointer>({.region = {size, 1, 1}}, object(buffer, {offset}), host(pointer));
  return call.submitBlockable<Function>(buffer, offset, size, pointer);
}

template <auto Function, class Pointer>
cl_int transferRectangle(cl_command_queue queue, cl_mem buffer, cl_bool blocking, const Size* origin,
                         const Size* hostOrigin, const Size* region, Size rowPitch, Size slicePitch, Size hostRowPitch,
                         Size hostSlicePitch, Pointer pointer, cl_uint waitCount, const cl_event* waits,
                         cl_event* event) {
  Call call(choose<Pointer>("clEnqueueReadBufferRect", "clEnqueueWriteBufferRect"), queue, {waitCount, waits}, event,
            blocking);
  call.describeWithHost<Pointer>({.rectangular = true, .region = sizesOf(region)},
                                 object(buffer, sizesOf(origin), rowPitch, slicePitch),
                                 host(pointer, sizesOf(hostOrigin), hostRowPitch, hostSlicePitch));
  return call.submitBlockable<Function>(buffer, origin, hostOrigin, region, rowPitch, slicePitch, hostRowPitch,
                                        hostSlicePitch, pointer);
}

template <auto Function, class Pointer>
cl_int transferImage(cl_command_queue queue, cl_mem image, cl_bool blocking, const Size* origin, const Size* region,
                     Size rowPitch, Size slicePitch, Pointer pointer, cl_uint waitCount, const cl_event* waits,
                     cl_event* event) {
  Call call(choose<Pointer>("clEnqueueReadImage", "clEnqueueWriteImage"), queue, {waitCount, waits}, event, blocking);
  call.describeWithHost<Pointer>({.region = sizesOf(region)}, object(image, sizesOf(origin)),
                                 host(pointer, {}, rowPitch, slicePitch));
  return call.submitBlockable<Function>(image, origin, region, rowPitch, slicePitch, pointer);
}

cl_int copyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, Size fromOffset, Size toOffset, Size size,
                  cl_uint waitCount, const cl_event* waits, cl_event* event) {
  Call call("clEnqueueCopyBuffer", queue, {waitCount, waits}, event);
  if (size != 0)
    call.describe({.kind = Kind::Copy, .region = {size, 1, 1}}, object(from, {fromOffset}), object(to, {toOffset}));
  return call.submit<&Table::clEnqueueCopyBuffer>(from, to, fromOffset, toOffset, size);
}

cl_int copyRectangle(cl_command_queue queue, cl_mem from, cl_mem to, const Size* fromOrigin, const Size* toOrigin,
                     const Size* region, Size fromRowPitch, Size fromSlicePitch, Size toRowPitch, Size toSlicePitch,
                     cl_uint waitCount, const cl_event* waits, cl_event* event) {
  Call call("clEnqueueCopyBufferRect", queue, {waitCount, waits}, event);
  call.describe({.kind = Kind::Copy, .rectangular = true, .region = sizesOf(region)},
                object(from, sizesOf(fromOrigin), fromRowPitch, fromSlicePitch),
                object(to, sizesOf(toOrigin), toRowPitch, toSlicePitch));
  return call.submit<&Table::clEnqueueCopyBufferRect>(from, to, fromOrigin, toOrigin, region, fromRowPitch,
                                                      fromSlicePitch, toRowPitch, toSlicePitch);
}

cl_int copyImage(cl_command_queue queue, cl_mem from, cl_mem to, const Size* fromOrigin, const Size* toOrigin,
                 const Size* region, cl_uint waitCount, const cl_event* waits, cl_event* event) {
  Call call("clEnqueueCopyImage", queue, {waitCount, waits}, event);
  call.describe({.kind = Kind::Copy, .region = sizesOf(region)}, object(from, sizesOf(fromOrigin)),
                object(to, sizesOf(toOrigin)));
  return call.submit<&Table::clEnqueueCopyImage>(from, to, fromOrigin, toOrigin, region);
}

cl_int copyImageToBuffer(cl_command_queue queue, cl_mem from, cl_mem to, const Size* origin, const Size* region,
                         Size offset, cl_uint waitCount, const cl_event* waits, cl_event* event) {
  Call call("clEnqueueCopyImageToBuffer", queue, {waitCount, waits}, event);
  call.describe({.kind = Kind::Copy, .region = sizesOf(region)}, object(from, sizesOf(origin)), object(to, {offset}));
  return call.submit<&Table::clEnqueueCopyImageToBuffer>(from, to, origin, region, offset);
}

cl_int copyBufferToImage(cl_command_queue queue, cl_mem from, cl_mem to, Size offset, const Size* origin,
                         const Size* region, cl_uint waitCount, const cl_event* waits, cl_event* event) {
  Call call("clEnqueueCopyBufferToImage", queue, {waitCount, waits}, event);
  call.describe({.kind = Kind::Copy, .region = sizesOf(region)}, object(from, {offset}), object(to, sizesOf(origin)));
  return call.submit<&Table::clEnqueueCopyBufferToImage>(from, to, offset, origin, region);
}

std::string patternOf(const void* pattern, Size size) {
  return pattern != nullptr && size <= sizeof(cl_double16) ? std::string(static_cast<const char*>(pattern), size) : "";
}

cl_int fillBuffer(cl_command_queue queue, cl_mem buffer, const void* pattern, Size patternSize, Size offset, Size size,
                  cl_uint waitCount, const cl_event* waits, cl_event* event) {
  Call call("clEnqueueFillBuffer", queue, {waitCount, waits}, event);
  if (size != 0)
    call.describe({.kind = Kind::Fill, .region = {size, 1, 1}, .pattern = patternOf(pattern, patternSize)}, {},
                  object(buffer, {offset}));
  return call.submit<&Table::clEnqueueFillBuffer>(buffer, pattern, patternSize, offset, size);
}

cl_int fillImage(cl_command_queue queue, cl_mem image, const void* color, const Size* origin, const Size* region,
                 cl_uint waitCount, const cl_event* waits, cl_event* event) {
  Call call("clEnqueueFillImage", queue, {waitCount, waits}, event);
  Side to = object(image, sizesOf(origin));
  bool isDepth = to.memory && to.memory->shape.image && to.memory->shape.image->channelOrder == CL_DEPTH;
  std::string pattern = patternOf(color, isDepth ? sizeof(cl_float) : sizeof(cl_float4));
  pattern.resize(sizeof(cl_float4));
  call.describe({.kind = Kind::Fill, .region = sizesOf(region), .pattern = pattern}, {}, to);
  return call.submit<&Table::clEnqueueFillImage>(image, color, origin, region);
}

void* mapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool isBlocking, cl_map_flags flags, Size offset, Size size,
                cl_uint waitCount, const cl_event* waitList, cl_event* eventOut, cl_int* statusOut) {
  Call call("clEnqueueMapBuffer", queue, {waitCount, waitList}, eventOut, isBlocking);
  return call.map(object(buffer, {offset}), {size, 1, 1}, flags, statusOut,
                  [&](cl_bool blocking, Waits waits, cl_event* event, Mapping& mapping) {
                    cl_int status = CL_SUCCESS;
                    mapping.pointer = vendorOf(queue).clEnqueueMapBuffer(queue, buffer, blocking, flags, offset, size,
                                                                         waits.count, waits.events, event, &status);
                    return status;
                  });
}

void* mapImage(cl_command_queue queue, cl_mem image, cl_bool isBlocking, cl_map_flags flags, const Size* origin,
               const Size* region, Size* rowPitch, Size* slicePitch, cl_uint waitCount, const cl_event* waitList,
               cl_event* eventOut, cl_int* statusOut) {
  Call call("clEnqueueMapImage", queue, {waitCount, waitList}, eventOut, isBlocking);
  return call.map(object(image, sizesOf(origin)), sizesOf(region), flags, statusOut,
                  [&](cl_bool blocking, Waits waits, cl_event* event, Mapping& mapping) {
                    cl_int status = CL_SUCCESS;
                    mapping.pointer =
                        vendorOf(queue).clEnqueueMapImage(queue, image, blocking, flags, origin, region, rowPitch,
                                                          slicePitch, waits.count, waits.events, event, &status);
                    if (status == CL_SUCCESS)
                      mapping.unmap.source = {.rowPitch = rowPitch != nullptr ? *rowPitch : 0,
                                              .slicePitch = slicePitch != nullptr ? *slicePitch : 0};
                    return status;
                  });
}

cl_int unmap(cl_command_queue queue, cl_mem memory, void* pointer, cl_uint waitCount, const cl_event* waits,
             cl_event* event) {
  Call call("clEnqueueUnmapMemObject", queue, {waitCount, waits}, event);
  call.describeUnmap(Memories::find(memory), pointer);
  return call.submit<&Table::clEnqueueUnmapMemObject>(memory, pointer);
}

cl_int copySvm(cl_command_queue queue, cl_bool isBlocking, void* to, const void* from, Size size, cl_uint waitCount,
               const cl_event* waitList, cl_event* eventOut) {
  Call call("clEnqueueSVMMemcpy", queue, {waitCount, waitList}, eventOut, isBlocking);
  Side source = svmOrHost(from);
  Side destination = svmOrHost(to);
  Kind kind = !source.memory ? Kind::Write : destination.memory ? Kind::Copy : Kind::Read;
  if (size != 0 && (source.memory || destination.memory))
    call.describe({.kind = kind, .region = {size, 1, 1}}, source, destination);
  return call.submitAs([&](cl_bool blocking, Waits waits, cl_event* event) {
    return vendorOf(queue).clEnqueueSVMMemcpy(queue, blocking, to, from, size, waits.count, waits.events, event);
  });
}

cl_int fillSvm(cl_command_queue queue, void* pointer, const void* pattern, Size patternSize, Size size,
               cl_uint waitCount, const cl_event* waits, cl_event* event) {
  Call call("clEnqueueSVMMemFill", queue, {waitCount, waits}, event);
  if (Side to = svmOrHost(pointer); size != 0 && to.memory)
    call.describe({.kind = Kind::Fill, .region = {size, 1, 1}, .pattern = patternOf(pattern, patternSize)}, {}, to);
  return call.submit<&Table::clEnqueueSVMMemFill>(pointer, pattern, patternSize, size);
}

cl_int mapSvm(cl_command_queue queue, cl_bool isBlocking, cl_map_flags flags, void* pointer, Size size,
              cl_uint waitCount, const cl_event* waitList, cl_event* eventOut) {
  Call call("clEnqueueSVMMap", queue, {waitCount, waitList}, eventOut, isBlocking);
  auto enqueue = [&](cl_bool blocking, Waits waits, cl_event* event) {
    return vendorOf(queue).clEnqueueSVMMap(queue, blocking, flags, pointer, size, waits.count, waits.events, event);
  };
  Side from = svmOrHost(pointer);
  if (!from.memory || (from.memory->shape.flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) != 0)
    return call.submitAs(enqueue);
  cl_int status = CL_SUCCESS;
  call.map(from, {size, 1, 1}, flags, &status, [&](cl_bool blocking, Waits waits, cl_event* event, Mapping& mapping) {
    mapping.pointer = pointer;
    return enqueue(blocking, waits, event);
  });
  return status;
}

cl_int unmapSvm(cl_command_queue queue, void* pointer, cl_uint waitCount, const cl_event* waits, cl_event* event) {
  Call call("clEnqueueSVMUnmap", queue, {waitCount, waits}, event);
  call.describeUnmap(svmAt(pointer), pointer);
  return call.submit<&Table::clEnqueueSVMUnmap>(pointer);
}

} // namespace

void addTransferEntries(Table& table) {
  intercept(table.clEnqueueReadBuffer, transferBuffer<&Table::clEnqueueReadBuffer>);
  intercept(table.clEnqueueWriteBuffer, transferBuffer<&Table::clEnqueueWriteBuffer>);
  intercept(table.clEnqueueReadBufferRect, transferRectangle<&Table::clEnqueueReadBufferRect>);
  intercept(table.clEnqueueWriteBufferRect, transferRectangle<&Table::clEnqueueWriteBufferRect>);
  intercept(table.clEnqueueReadImage, transferImage<&Table::clEnqueueReadImage>);
  intercept(table.clEnqueueWriteImage, transferImage<&Table::clEnqueueWriteImage>);
  intercept(table.clEnqueueCopyBuffer, copyBuffer);
  intercept(table.clEnqueueCopyBufferRect, copyRectangle);
  intercept(table.clEnqueueCopyImage, copyImage);
  intercept(table.clEnqueueCopyImageToBuffer, copyImageToBuffer);
  intercept(table.clEnqueueCopyBufferToImage, copyBufferToImage);
  intercept(table.clEnqueueFillBuffer, fillBuffer);
  intercept(table.clEnqueueFillImage, fillImage);
  intercept(table.clEnqueueMapBuffer, mapBuffer);
  intercept(table.clEnqueueMapImage, mapImage);
  intercept(table.clEnqueueUnmapMemObject, unmap);
  intercept(table.clEnqueueSVMMemcpy, copySvm);
  intercept(table.clEnqueueSVMMemFill, fillSvm);
  intercept(table.clEnqueueSVMMap, mapSvm);
  intercept(table.clEnqueueSVMUnmap, unmapSvm);
}

} // namespace clarify::record
