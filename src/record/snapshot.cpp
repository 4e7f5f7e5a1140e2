#include "record/snapshot.hpp"

#include "support/rounding.hpp"

#include <algorithm>

namespace clarify::record {
namespace {

using capture::chunkBytes;

/// Read at a time: it stays in the processor's cache until it has been hashed and sent.
constexpr std::uint64_t pieceBytes = 16 * chunkBytes;

std::uint64_t era = 1;

/// Whole rows of one slice, or whole slices.
struct Box {
  std::array<std::size_t, 3> origin{};
  std::array<std::size_t, 3> region{};
  Extent bytes;
};

Box boxAround(const capture::Image& image, Extent extent) {
  const auto [width, height, depth] = image.extent;
  std::uint64_t rowBytes = width * image.pixelBytes;
  std::uint64_t firstRow = extent.first / rowBytes;
  std::uint64_t lastRow = (extent.end - 1) / rowBytes;
  std::uint64_t slice = firstRow / height;
  std::uint64_t slices = lastRow / height - slice + 1;
  if (slices == 1)
    return {{0, firstRow % height, slice},
            {width, lastRow - firstRow + 1, 1},
            {firstRow * rowBytes, (lastRow + 1) * rowBytes}};
  return {{0, 0, slice}, {width, height, slices}, {slice * height * rowBytes, (slice + slices) * height * rowBytes}};
}

/// For an object that the host may not read.
cl_int readThroughBuffer(cl_command_queue queue, const Memory& root, const Box& box, std::span<std::byte> out) {
  const Table& cl = vendorOf(queue);
  cl_int status = CL_SUCCESS;
  auto* context = ask<cl_context, &Table::clGetMemObjectInfo>(root.handle, CL_MEM_CONTEXT);
  cl_mem buffer = cl.clCreateBuffer(context, CL_MEM_READ_WRITE, out.size(), nullptr, &status);
  if (buffer == nullptr)
    return status;
  cl_event copied = nullptr;
  status = root.shape.image ? cl.clEnqueueCopyImageToBuffer(queue, root.handle, buffer, box.origin.data(),
                                                            box.region.data(), 0, 0, nullptr, &copied)
                            : cl.clEnqueueCopyBuffer(queue, root.handle, buffer, box.bytes.first, 0, out.size(), 0,
                                                     nullptr, &copied);
  if (status == CL_SUCCESS) {
    status = cl.clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, out.size(), out.data(), 1, &copied, nullptr);
    cl.clReleaseEvent(copied);
  }
  cl.clReleaseMemObject(buffer);
  return status;
}

/// Empty if the driver refuses. Valid until the next call.
std::span<const std::byte> readPiece(cl_command_queue queue, const Memory& root, Extent piece) {
  static std::vector<std::byte> scratch;
  const Table& cl = vendorOf(queue);
  const capture::Memory& shape = root.shape;
  const auto* svm = reinterpret_cast<const std::byte*>(shape.svmAddress + piece.first);
  Box box = shape.image ? boxAround(*shape.image, piece) : Box{.bytes = piece};
  std::size_t sizeBytes = box.bytes.end - box.bytes.first;
  scratch.resize(std::max(scratch.size(), sizeBytes));
  std::span out(scratch.data(), sizeBytes);

  cl_int status = CL_SUCCESS;
  // Fine-grained SVM is copied too, so that its hash is of the bytes that are sent.
  if (shape.svmAddress != 0)
    status = cl.clEnqueueSVMMemcpy(queue, CL_TRUE, out.data(), svm, sizeBytes, 0, nullptr, nullptr);
  else if ((shape.flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY)) != 0)
    status = readThroughBuffer(queue, root, box, out);
  else if (shape.image)
    status = cl.clEnqueueReadImage(queue, root.handle, CL_TRUE, box.origin.data(), box.region.data(), 0, 0, out.data(),
                                   0, nullptr, nullptr);
  else
    status =
        cl.clEnqueueReadBuffer(queue, root.handle, CL_TRUE, piece.first, sizeBytes, out.data(), 0, nullptr, nullptr);
  return status == CL_SUCCESS ? out.subspan(piece.first - box.bytes.first, piece.end - piece.first)
                              : std::span<std::byte>();
}

/// A CPU device's buffer can be hashed where it lies. For a small one, the second command would cost more than a copy.
bool isWorthMapping(cl_command_queue queue, const Memory& root, Extent extent) {
  constexpr cl_mem_flags obstacles = CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY | CL_MEM_USE_HOST_PTR;
  if (root.handle == nullptr || root.shape.image || (root.shape.flags & obstacles) != 0 || !root.mappings.empty() ||
      extent.end - extent.first <= 2 * chunkBytes)
    return false;
  auto* device = ask<cl_device_id, &Table::clGetCommandQueueInfo>(queue, CL_QUEUE_DEVICE);
  return (ask<cl_device_type, &Table::clGetDeviceInfo>(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0;
}

/// Empty if the driver refuses.
capture::Contents storeMapped(cl_command_queue queue, const Memory& root, Extent extent) {
  const Table& cl = vendorOf(queue);
  std::size_t sizeBytes = extent.end - extent.first;
  void* bytes = cl.clEnqueueMapBuffer(queue, root.handle, CL_TRUE, CL_MAP_READ, extent.first, sizeBytes, 0, nullptr,
                                      nullptr, nullptr);
  if (bytes == nullptr)
    return {};
  capture::Contents contents = session::store({static_cast<const std::byte*>(bytes), sizeBytes});
  if (cl_event unmapped = nullptr;
      cl.clEnqueueUnmapMemObject(queue, root.handle, bytes, 0, nullptr, &unmapped) == CL_SUCCESS) {
    cl.clWaitForEvents(1, &unmapped);
    cl.clReleaseEvent(unmapped);
  }
  return contents;
}

} // namespace

void assumeContents(Memory& root, std::span<const std::byte> bytes) {
  root.contents = session::store(bytes);
  root.seenInEra = era;
}

void forgetContents() { ++era; }

bool updateContents(cl_command_queue queue, Memory& root, Extent extent) {
  if (root.contents.chunks.empty())
    return readContents(queue, root, {0, root.shape.sizeBytes});
  return (root.seenInEra == era && !root.isShared) || readContents(queue, root, extent);
}

bool readContents(cl_command_queue queue, Memory& root, Extent extent) {
  std::uint64_t sizeBytes = root.shape.sizeBytes;
  std::uint64_t first = extent.first / chunkBytes * chunkBytes;
  std::uint64_t end = std::min(roundUp(extent.end, chunkBytes), sizeBytes);
  root.contents.chunks.resize(ceilDivide(sizeBytes, chunkBytes));
  bool maps = isWorthMapping(queue, root, {first, end});
  for (std::uint64_t offset = first; offset < end; offset += maps ? end : pieceBytes) {
    capture::Contents piece =
        maps ? storeMapped(queue, root, {first, end})
             : session::store(readPiece(queue, root, {offset, std::min(offset + pieceBytes, end)}));
    if (piece.chunks.empty()) {
      root.contents = {};
      return false;
    }
    std::ranges::move(piece.chunks, &root.contents.chunks[offset / chunkBytes]);
  }
  if (end - first == sizeBytes)
    root.seenInEra = era;
  return true;
}

} // namespace clarify::record
