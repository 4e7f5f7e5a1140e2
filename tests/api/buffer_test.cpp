#include "api/fixture.hpp"

#include <rapidcheck.h>

#include <array>
#include <set>

namespace clarify::test {
namespace {

using Bytes = std::vector<std::uint8_t>;
using Triple = std::array<std::size_t, 3>;
using Buffers = ApiTest;

Bytes counting(std::size_t size, unsigned start = 0) {
  Bytes bytes(size);
  for (std::size_t i = 0; i < size; ++i)
    bytes[i] = (start + i) % 251;
  return bytes;
}

std::size_t pick(std::size_t least, std::size_t most) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}

struct Rectangle {
  Triple origin;
  std::size_t rowPitch;
  std::size_t slicePitch;

  static Rectangle generate(const Triple& region) {
    std::size_t rowPitch = region[0] + pick(0, 9);
    return {{pick(0, 12), pick(0, 3), pick(0, 2)}, rowPitch, rowPitch * (region[1] + pick(0, 2))};
  }

  /// Of each byte of the region, in order.
  std::vector<std::size_t> offsets(const Triple& region) const {
    std::vector<std::size_t> result;
    for (std::size_t z = 0; z < region[2]; ++z)
      for (std::size_t y = 0; y < region[1]; ++y)
        for (std::size_t x = 0; x < region[0]; ++x)
          result.push_back((origin[2] + z) * slicePitch + (origin[1] + y) * rowPitch + origin[0] + x);
    return result;
  }
};

Bytes copied(Bytes to, const std::vector<std::size_t>& toOffsets, const Bytes& from,
             const std::vector<std::size_t>& fromOffsets) {
  for (std::size_t i = 0; i < toOffsets.size(); ++i)
    to[toOffsets[i]] = from[fromOffsets[i]];
  return to;
}

void expectRectangleTransfers(const Device& device, const Triple& region, const Rectangle& inBuffer,
                              const Rectangle& onHost) {
  const auto bufferOffsets = inBuffer.offsets(region);
  const auto hostOffsets = onHost.offsets(region);
  const Bytes contents = counting(bufferOffsets.back() + 1);
  const Bytes host = counting(hostOffsets.back() + 1, 100);
  auto buffer = device.upload(contents);
  auto transfer = [&](auto function, cl_mem memory, auto* pointer) {
    return function(device.queue(), memory, CL_TRUE, inBuffer.origin.data(), onHost.origin.data(), region.data(),
                    inBuffer.rowPitch, inBuffer.slicePitch, onHost.rowPitch, onHost.slicePitch, pointer, 0, nullptr,
                    nullptr);
  };

  Bytes read = host;
  check(transfer(clEnqueueReadBufferRect, buffer, read.data()), "clEnqueueReadBufferRect");
  EXPECT_TRUE(read == copied(host, hostOffsets, contents, bufferOffsets));
  check(transfer(clEnqueueWriteBufferRect, buffer, host.data()), "clEnqueueWriteBufferRect");
  EXPECT_TRUE(device.read(buffer) == copied(contents, bufferOffsets, host, hostOffsets));
  if (contents.size() > 1)
    EXPECT_EQ(transfer(clEnqueueReadBufferRect, device.allocate<char>(contents.size() - 1), read.data()),
              CL_INVALID_VALUE);
}

TEST_F(Buffers, RectanglesMoveTheirBytesAndNoOthers) {
  EXPECT_TRUE(rc::check([&] {
    Triple region{pick(1, 20), pick(1, 5), pick(1, 4)};
    Rectangle inBuffer = Rectangle::generate(region);
    expectRectangleTransfers(device, region, inBuffer, Rectangle::generate(region));
    RC_ASSERT_FALSE(HasFailure());
  }));
}

TEST_F(Buffers, LargeRectangleIsSharedOutInTheMiddleOfRows) {
  expectRectangleTransfers(device, {1001, 401, 3}, {{3, 1, 1}, 1010, 1010 * 403}, {{0, 2, 0}, 1001, 1001 * 404});
}

TEST_F(Buffers, CopyWithinOneBufferIsRefusedExactlyWhenBytesAreShared) {
  EXPECT_TRUE(rc::check([&] {
    Triple region{pick(1, 6), pick(1, 3), pick(1, 2)};
    Rectangle from = Rectangle::generate(region);
    Rectangle to{{pick(0, 12), pick(0, 3), pick(0, 2)}, from.rowPitch, from.slicePitch};
    const auto fromOffsets = from.offsets(region);
    const auto toOffsets = to.offsets(region);
    std::set<std::size_t> all(fromOffsets.begin(), fromOffsets.end());
    all.insert(toOffsets.begin(), toOffsets.end());
    bool overlaps = all.size() < 2 * toOffsets.size();

    const Bytes contents = counting(*all.rbegin() + 1);
    auto buffer = device.upload(contents);
    cl_int code =
        clEnqueueCopyBufferRect(device.queue(), buffer, buffer, from.origin.data(), to.origin.data(), region.data(),
                                from.rowPitch, from.slicePitch, to.rowPitch, to.slicePitch, 0, nullptr, nullptr);
    RC_ASSERT(code == (overlaps ? CL_MEM_COPY_OVERLAP : CL_SUCCESS));
    RC_ASSERT(device.read(buffer) == (overlaps ? contents : copied(contents, toOffsets, contents, fromOffsets)));
  }));
}

TEST_F(Buffers, FillRepeatsEveryPatternSizeWithinItsRange) {
  for (std::size_t patternSize = 1; patternSize <= 128; patternSize *= 2) {
    for (std::size_t size : {patternSize, 37 * patternSize, (1 << 20) + 3 * patternSize}) {
      Bytes expected(size + 2 * patternSize, 255);
      auto buffer = device.upload(expected);
      Bytes pattern = counting(patternSize, 7);
      ASSERT_EQ(clEnqueueFillBuffer(device.queue(), buffer, pattern.data(), patternSize, patternSize, size, 0, nullptr,
                                    nullptr),
                CL_SUCCESS);
      for (std::size_t i = 0; i < size; ++i)
        expected[patternSize + i] = pattern[i % patternSize];
      pattern.assign(patternSize, 0);
      EXPECT_TRUE(device.read(buffer) == expected) << patternSize << " in " << size;
    }
  }
}

TEST_F(Buffers, RangesThatWrapAroundAreRefused) {
  auto buffer = device.allocate<char>(64);
  std::array<char, 64> host{};
  EXPECT_EQ(clEnqueueReadBuffer(device.queue(), buffer, CL_TRUE, SIZE_MAX, 2, host.data(), 0, nullptr, nullptr),
            CL_INVALID_VALUE);
  Triple origin{0, std::size_t{1} << 61, 0};
  Triple zero{};
  Triple region{8, 1, 1};
  EXPECT_EQ(clEnqueueReadBufferRect(device.queue(), buffer, CL_TRUE, origin.data(), zero.data(), region.data(), 8, 0, 8,
                                    0, host.data(), 0, nullptr, nullptr),
            CL_INVALID_VALUE);
}

TEST_F(Buffers, SubBufferSharesItsParentAndOutlivesItsHandle) {
  Memory parent = device.upload(counting(512), CL_MEM_READ_ONLY | CL_MEM_HOST_READ_ONLY);
  auto slice = [&](cl_mem_flags flags, cl_buffer_region region, cl_int* code) {
    return clCreateSubBuffer(parent, flags, CL_BUFFER_CREATE_TYPE_REGION, &region, code);
  };
  EXPECT_EQ(refusal(slice, 0, cl_buffer_region{4, 4}), CL_MISALIGNED_SUB_BUFFER_OFFSET);
  EXPECT_EQ(refusal(slice, 0, cl_buffer_region{384, 129}), CL_INVALID_VALUE);
  EXPECT_EQ(refusal(slice, 0, cl_buffer_region{0, 0}), CL_INVALID_BUFFER_SIZE);
  EXPECT_EQ(refusal(slice, CL_MEM_READ_WRITE, cl_buffer_region{0, 4}), CL_INVALID_VALUE);
  EXPECT_EQ(refusal(slice, CL_MEM_HOST_WRITE_ONLY, cl_buffer_region{0, 4}), CL_INVALID_VALUE);

  Buffer<std::uint8_t> part{{slice(0, {128, 16}, nullptr)}, 16};
  parent = {};
  EXPECT_EQ(info<cl_mem_flags>(clGetMemObjectInfo, part, CL_MEM_FLAGS),
            CL_MEM_READ_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_COPY_HOST_PTR);
  EXPECT_EQ(device.read(part), counting(16, 128));
  EXPECT_EQ(clEnqueueWriteBuffer(device.queue(), part, CL_TRUE, 0, 1, "x", 0, nullptr, nullptr), CL_INVALID_OPERATION);
}

TEST_F(Buffers, LentMemoryIsMappedInPlaceAndUnmappedOnce) {
  Bytes host = counting(64);
  Memory buffer = clCreateBuffer(device.context(), CL_MEM_USE_HOST_PTR, host.size(), host.data(), nullptr);
  void* mapped = clEnqueueMapBuffer(device.queue(), buffer, CL_TRUE, CL_MAP_READ, 8, 8, 0, nullptr, nullptr, nullptr);
  EXPECT_EQ(mapped, &host[8]);
  EXPECT_EQ(info<cl_uint>(clGetMemObjectInfo, buffer, CL_MEM_MAP_COUNT), 1U);
  EXPECT_EQ(clEnqueueUnmapMemObject(device.queue(), buffer, mapped, 0, nullptr, nullptr), CL_SUCCESS);
  EXPECT_EQ(clEnqueueUnmapMemObject(device.queue(), buffer, mapped, 0, nullptr, nullptr), CL_INVALID_VALUE);
}

TEST_F(Buffers, RunningOutOfMemoryIsAnErrorThatReleasingCures) {
  auto largest = info<cl_ulong>(clGetDeviceInfo, device.id(), CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  auto total = info<cl_ulong>(clGetDeviceInfo, device.id(), CL_DEVICE_GLOBAL_MEM_SIZE);
  EXPECT_EQ(refusal(clCreateBuffer, device.context(), 0, largest + 1, nullptr), CL_INVALID_BUFFER_SIZE);
  std::vector<Memory> untouched;
  cl_int code = CL_SUCCESS;
  while (code == CL_SUCCESS && untouched.size() * largest <= total)
    untouched.emplace_back(clCreateBuffer(device.context(), 0, largest, nullptr, &code));
  EXPECT_EQ(code, CL_MEM_OBJECT_ALLOCATION_FAILURE);
  untouched.clear();
  EXPECT_NO_THROW(device.allocate<char>(largest));
}

TEST_F(Buffers, DestructorCallbacksWaitForCommandsAndRunInReverse) {
  static std::string order;
  order.clear();
  Memory buffer = device.allocate<int>(1);
  clSetMemObjectDestructorCallback(buffer, [](cl_mem, void*) { order += '1'; }, nullptr);
  clSetMemObjectDestructorCallback(buffer, [](cl_mem, void*) { order += '2'; }, nullptr);
  Event gate = userEvent();
  cl_event gateHandle = gate;
  clEnqueueFillBuffer(device.queue(), buffer, "x", 1, 0, 4, 1, &gateHandle, nullptr);
  buffer = {};
  EXPECT_EQ(order, "");
  clSetUserEventStatus(gate, CL_COMPLETE);
  device.finish();
  EXPECT_EQ(order, "21");
}

} // namespace
} // namespace clarify::test
