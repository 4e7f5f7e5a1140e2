// Reading, writing, copying, filling and mapping buffers and images.

#include "watch/checks/mapping.hpp"
#include "watch/command.hpp"
#include "watch/entries/entries.hpp"

namespace clarify::watch {
namespace {

using Size = std::size_t;
using Type = Command::Type;

/// A read if the host's pointer is writable, else a write.
template <class Pointer>
void addHostTransfer(Command& command, const std::shared_ptr<Memory>& memory, const Region& bytes, const Region& host,
                     Pointer pointer) {
  if constexpr (std::is_const_v<std::remove_pointer_t<Pointer>>) {
    command.writes(memory, bytes);
    command.readsHost(host.from(pointer));
  } else {
    command.reads(memory, bytes);
    command.writesHost(host.from(pointer));
  }
}

Region pixelsOf(const std::shared_ptr<Memory>& image, const Size* origin, const Size* extent) {
  return image ? image->pixels(origin, extent) : Region();
}

Region pixelsElsewhere(const std::shared_ptr<Memory>& image, const Size* extent, Size rowPitch, Size slicePitch) {
  return image ? image->pixelsElsewhere(extent, rowPitch, slicePitch) : Region();
}

template <auto Function, class Pointer>
cl_int transferBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, Size offset, Size size, Pointer pointer,
                      cl_uint waitCount, const cl_event* waits, cl_event* event) {
  return enter<Function>(Purpose::Work, [&](auto& call) {
    Command command(call, Type::Transfer, queue, {waitCount, waits, event}, blocking);
    addHostTransfer(command, call.resolve(buffer), {offset, size}, {0, size}, pointer);
    command.submit(call, queue, buffer, blocking, offset, size, pointer);
  });
}

template <auto Function, class Pointer>
cl_int transferRectangle(cl_command_queue queue, cl_mem buffer, cl_bool blocking, const Size* origin,
                         const Size* hostOrigin, const Size* extent, Size rowPitch, Size slicePitch, Size hostRowPitch,
                         Size hostSlicePitch, Pointer pointer, cl_uint waitCount, const cl_event* waits,
                         cl_event* event) {
  return enter<Function>(Purpose::Work, [&](auto& call) {
    Command command(call, Type::Transfer, queue, {waitCount, waits, event}, blocking);
    addHostTransfer(command, call.resolve(buffer), Region::box(origin, extent, rowPitch, slicePitch),
                    Region::box(hostOrigin, extent, hostRowPitch, hostSlicePitch), pointer);
    command.submit(call, queue, buffer, blocking, origin, hostOrigin, extent, rowPitch, slicePitch, hostRowPitch,
                   hostSlicePitch, pointer);
  });
}

template <auto Function, class Pointer>
cl_int transferImage(cl_command_queue queue, cl_mem handle, cl_bool blocking, const Size* origin, const Size* extent,
                     Size rowPitch, Size slicePitch, Pointer pointer, cl_uint waitCount, const cl_event* waits,
                     cl_event* event) {
  return enter<Function>(Purpose::Work, [&](auto& call) {
    Command command(call, Type::Transfer, queue, {waitCount, waits, event}, blocking);
    std::shared_ptr<Memory> image = call.resolve(handle);
    addHostTransfer(command, image, pixelsOf(image, origin, extent),
                    pixelsElsewhere(image, extent, rowPitch, slicePitch), pointer);
    command.submit(call, queue, handle, blocking, origin, extent, rowPitch, slicePitch, pointer);
  });
}

/// `regions` gives the bytes of the source and of the target, from the two objects.
template <auto Function>
cl_int copy(const EventParameters& events, auto&& regions, cl_command_queue queue, cl_mem from, cl_mem to,
            auto... rest) {
  return enter<Function>(Purpose::Work, [&](auto& call) {
    Command command(call, Type::Transfer, queue, events);
    std::shared_ptr<Memory> source = call.resolve(from);
    std::shared_ptr<Memory> target = call.resolve(to);
    auto [read, written] = regions(source, target);
    command.reads(source, read);
    command.writes(target, written);
    command.submit(call, queue, from, to, rest...);
  });
}

cl_int copyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, Size fromOffset, Size toOffset, Size size,
                  cl_uint waitCount, const cl_event* waits, cl_event* event) {
  auto regions = [&](auto&, auto&) { return std::pair(Region(fromOffset, size), Region(toOffset, size)); };
  return copy<&Table::clEnqueueCopyBuffer>({waitCount, waits, event}, regions, queue, from, to, fromOffset, toOffset,
                                           size);
}

cl_int copyRectangle(cl_command_queue queue, cl_mem from, cl_mem to, const Size* fromOrigin, const Size* toOrigin,
                     const Size* extent, Size fromRowPitch, Size fromSlicePitch, Size toRowPitch, Size toSlicePitch,
                     cl_uint waitCount, const cl_event* waits, cl_event* event) {
  auto regions = [&](auto&, auto&) {
    return std::pair(Region::box(fromOrigin, extent, fromRowPitch, fromSlicePitch),
                     Region::box(toOrigin, extent, toRowPitch, toSlicePitch));
  };
  return copy<&Table::clEnqueueCopyBufferRect>({waitCount, waits, event}, regions, queue, from, to, fromOrigin,
                                               toOrigin, extent, fromRowPitch, fromSlicePitch, toRowPitch,
                                               toSlicePitch);
}

cl_int copyImage(cl_command_queue queue, cl_mem from, cl_mem to, const Size* fromOrigin, const Size* toOrigin,
                 const Size* extent, cl_uint waitCount, const cl_event* waits, cl_event* event) {
  auto regions = [&](auto& source, auto& target) {
    return std::pair(pixelsOf(source, fromOrigin, extent), pixelsOf(target, toOrigin, extent));
  };
  return copy<&Table::clEnqueueCopyImage>({waitCount, waits, event}, regions, queue, from, to, fromOrigin, toOrigin,
                                          extent);
}

cl_int copyImageToBuffer(cl_command_queue queue, cl_mem from, cl_mem to, const Size* origin, const Size* extent,
                         Size offset, cl_uint waitCount, const cl_event* waits, cl_event* event) {
  auto regions = [&](auto& image, auto&) {
    return std::pair(pixelsOf(image, origin, extent), Region(offset, pixelsElsewhere(image, extent, 0, 0).span()));
  };
  return copy<&Table::clEnqueueCopyImageToBuffer>({waitCount, waits, event}, regions, queue, from, to, origin, extent,
                                                  offset);
}

cl_int copyBufferToImage(cl_command_queue queue, cl_mem from, cl_mem to, Size offset, const Size* origin,
                         const Size* extent, cl_uint waitCount, const cl_event* waits, cl_event* event) {
  auto regions = [&](auto&, auto& image) {
    return std::pair(Region(offset, pixelsElsewhere(image, extent, 0, 0).span()), pixelsOf(image, origin, extent));
  };
  return copy<&Table::clEnqueueCopyBufferToImage>({waitCount, waits, event}, regions, queue, from, to, offset, origin,
                                                  extent);
}

cl_int fillBuffer(cl_command_queue queue, cl_mem buffer, const void* pattern, Size patternSize, Size offset, Size size,
                  cl_uint waitCount, const cl_event* waits, cl_event* event) {
  return enter<&Table::clEnqueueFillBuffer>(Purpose::Work, [&](auto& call) {
    Command command(call, Type::Transfer, queue, {waitCount, waits, event});
    command.writes(call.resolve(buffer), {offset, size});
    command.submit(call, queue, buffer, pattern, patternSize, offset, size);
  });
}

cl_int fillImage(cl_command_queue queue, cl_mem handle, const void* color, const Size* origin, const Size* extent,
                 cl_uint waitCount, const cl_event* waits, cl_event* event) {
  return enter<&Table::clEnqueueFillImage>(Purpose::Work, [&](auto& call) {
    Command command(call, Type::Transfer, queue, {waitCount, waits, event});
    std::shared_ptr<Memory> image = call.resolve(handle);
    command.writes(image, pixelsOf(image, origin, extent));
    command.submit(call, queue, handle, color, origin, extent);
  });
}

void* mapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags, Size offset, Size size,
                cl_uint waitCount, const cl_event* waits, cl_event* event, cl_int* status) {
  return enter<&Table::clEnqueueMapBuffer>(Purpose::Work, status, [&](auto& call) {
    Command command(call, Type::Map, queue, {waitCount, waits, event}, blocking);
    command.touches(call.resolve(buffer), {offset, size}, mapping::reads(flags), mapping::writes(flags));
    return command.submit(call, queue, buffer, blocking, flags, offset, size);
  });
}

void* mapImage(cl_command_queue queue, cl_mem handle, cl_bool blocking, cl_map_flags flags, const Size* origin,
               const Size* extent, Size* rowPitch, Size* slicePitch, cl_uint waitCount, const cl_event* waits,
               cl_event* event, cl_int* status) {
  return enter<&Table::clEnqueueMapImage>(Purpose::Work, status, [&](auto& call) {
    Command command(call, Type::Map, queue, {waitCount, waits, event}, blocking);
    std::shared_ptr<Memory> image = call.resolve(handle);
    command.touches(image, pixelsOf(image, origin, extent), mapping::reads(flags), mapping::writes(flags));
    return command.submit(call, queue, handle, blocking, flags, origin, extent, rowPitch, slicePitch);
  });
}

cl_int unmap(cl_command_queue queue, cl_mem handle, void* pointer, cl_uint waitCount, const cl_event* waits,
             cl_event* event) {
  return enter<&Table::clEnqueueUnmapMemObject>(Purpose::Tidy, [&](auto& call) {
    Command command(call, Type::Unmap, queue, {waitCount, waits, event});
    if (std::shared_ptr<Memory> memory = call.resolve(handle))
      mapping::describeUnmap(command, memory->storage, pointer);
    command.submit(call, queue, handle, pointer);
  });
}

/// Migrating, and acquiring and releasing objects that are shared with a graphics API.
template <auto Function>
cl_int enqueueOnObjects(const EventParameters& events, cl_command_queue queue, cl_uint count, const cl_mem* objects,
                        auto... rest) {
  return enter<Function>(Purpose::Work, [&](auto& call) {
    Command command(call, Type::Transfer, queue, events);
    command.submit(call, queue, count, call.unwrap(count, objects).get(), rest...);
  });
}

cl_int migrate(cl_command_queue queue, cl_uint count, const cl_mem* objects, cl_mem_migration_flags flags,
               cl_uint waitCount, const cl_event* waits, cl_event* event) {
  return enqueueOnObjects<&Table::clEnqueueMigrateMemObjects>({waitCount, waits, event}, queue, count, objects, flags);
}

template <auto Function>
cl_int handOver(cl_command_queue queue, cl_uint count, const cl_mem* objects, cl_uint waitCount, const cl_event* waits,
                cl_event* event) {
  return enqueueOnObjects<Function>({waitCount, waits, event}, queue, count, objects);
}

} // namespace

void addTransferEntries(Table& table) {
  table.clEnqueueReadBuffer = transferBuffer<&Table::clEnqueueReadBuffer>;
  table.clEnqueueWriteBuffer = transferBuffer<&Table::clEnqueueWriteBuffer>;
  table.clEnqueueReadBufferRect = transferRectangle<&Table::clEnqueueReadBufferRect>;
  table.clEnqueueWriteBufferRect = transferRectangle<&Table::clEnqueueWriteBufferRect>;
  table.clEnqueueReadImage = transferImage<&Table::clEnqueueReadImage>;
  table.clEnqueueWriteImage = transferImage<&Table::clEnqueueWriteImage>;
  table.clEnqueueCopyBuffer = copyBuffer;
  table.clEnqueueCopyBufferRect = copyRectangle;
  table.clEnqueueCopyImage = copyImage;
  table.clEnqueueCopyImageToBuffer = copyImageToBuffer;
  table.clEnqueueCopyBufferToImage = copyBufferToImage;
  table.clEnqueueFillBuffer = fillBuffer;
  table.clEnqueueFillImage = fillImage;
  table.clEnqueueMapBuffer = mapBuffer;
  table.clEnqueueMapImage = mapImage;
  table.clEnqueueUnmapMemObject = unmap;
  table.clEnqueueMigrateMemObjects = migrate;
  table.clEnqueueAcquireGLObjects = handOver<&Table::clEnqueueAcquireGLObjects>;
  table.clEnqueueReleaseGLObjects = handOver<&Table::clEnqueueReleaseGLObjects>;
  table.clEnqueueAcquireEGLObjectsKHR = handOver<&Table::clEnqueueAcquireEGLObjectsKHR>;
  table.clEnqueueReleaseEGLObjectsKHR = handOver<&Table::clEnqueueReleaseEGLObjectsKHR>;
}

} // namespace clarify::watch
