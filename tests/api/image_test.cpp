#include "api/fixture.hpp"

#include <array>
#include <cfenv>
#include <cmath>
#include <numeric>

namespace clarify::test {
namespace {

using Bytes = std::vector<std::uint8_t>;
using Triple = std::array<std::size_t, 3>;
using testing::ElementsAre;

constexpr cl_image_format grey{CL_R, CL_UNSIGNED_INT8};
constexpr Triple zero{};

class Images : public ApiTest {
protected:
  cl_mem create(cl_image_format format, cl_image_desc desc, cl_mem_flags flags = 0, void* host = nullptr,
                cl_int* code = nullptr) {
    return clCreateImage(device.context(), flags, &format, &desc, host, code);
  }

  template <class T> std::vector<T> read(cl_mem image, const Triple& region) {
    auto pixelBytes = info<std::size_t>(clGetImageInfo, image, CL_IMAGE_ELEMENT_SIZE);
    std::vector<T> values(region[0] * region[1] * region[2] * pixelBytes / sizeof(T));
    check(clEnqueueReadImage(device.queue(), image, CL_TRUE, zero.data(), region.data(), 0, 0, values.data(), 0,
                             nullptr, nullptr),
          "clEnqueueReadImage");
    return values;
  }

  /// The channels of a pixel that is filled with `color`.
  template <class T, class Component = float>
  std::vector<T> filled(cl_image_format format, std::array<Component, 4> color) {
    Memory image = create(format, {CL_MEM_OBJECT_IMAGE2D, 1, 1}, CL_MEM_READ_ONLY);
    Triple one{1, 1, 1};
    check(clEnqueueFillImage(device.queue(), image, color.data(), zero.data(), one.data(), 0, nullptr, nullptr),
          "clEnqueueFillImage");
    return read<T>(image, one);
  }
};

TEST_F(Images, FillRoundsToNearestEvenAndSaturates) {
  EXPECT_THAT(filled<cl_uchar>({CL_RGBA, CL_UNORM_INT8}, {0.5F, 0.999F, 2, NAN}), ElementsAre(128, 255, 255, 0));
  EXPECT_THAT(filled<cl_uchar>({CL_BGRA, CL_UNORM_INT8}, {1, 0.2F, -1, 0.4F}), ElementsAre(0, 51, 255, 102));
  EXPECT_THAT(filled<cl_uchar>({CL_sRGBA, CL_UNORM_INT8}, {0.5F, 0.001F, 1, 0.5F}), ElementsAre(188, 3, 255, 128));
  EXPECT_THAT(filled<cl_short>({CL_RGBA, CL_SNORM_INT16}, {-1, -0.5F, 1, -9}),
              ElementsAre(-32767, -16384, 32767, -32768));
  EXPECT_THAT(filled<cl_ushort>({CL_RGBA, CL_HALF_FLOAT}, {1.00048828125F, 1.00146484375F, 65520, 6e-8F}),
              ElementsAre(0x3c00, 0x3c02, 0x7c00, 1));
  EXPECT_THAT((filled<cl_char, int>({CL_RG, CL_SIGNED_INT8}, {-300, 300, 1, 2})), ElementsAre(-128, 127));
  EXPECT_THAT((filled<cl_ushort, unsigned>({CL_A, CL_UNSIGNED_INT16}, {1, 2, 3, 0x80000000})), ElementsAre(65535));
}

TEST_F(Images, KernelWritesWhatFillDoesInEveryAdvertisedFormat) {
  Program program = device.build(R"(
    kernel void real(write_only image1d_t image, float4 color) { write_imagef(image, 0, color); }
    kernel void whole(write_only image1d_t image, int4 color) { write_imagei(image, 0, color); }
    kernel void natural(write_only image1d_t image, uint4 color) { write_imageui(image, 0, color); })");
  std::vector<cl_image_format> formats(200);
  cl_uint count = 0;
  clGetSupportedImageFormats(device.context(), CL_MEM_WRITE_ONLY, CL_MEM_OBJECT_IMAGE1D, formats.size(), formats.data(),
                             &count);
  formats.resize(count);
  ASSERT_GE(count, 36U);
  for (cl_image_format format : formats) {
    auto expectSame = [&]<class T>(const char* kernel, std::array<T, 4> color) {
      Memory image = create(format, {CL_MEM_OBJECT_IMAGE1D, 1}, CL_MEM_WRITE_ONLY);
      device.launch(program.kernel(kernel), {.global = {1}}, image, color);
      EXPECT_EQ(read<cl_uchar>(image, {1, 1, 1}), (filled<cl_uchar, T>(format, color)))
          << std::hex << format.image_channel_order << ' ' << format.image_channel_data_type;
    };
    cl_channel_type type = format.image_channel_data_type;
    if (type >= CL_SIGNED_INT8 && type <= CL_SIGNED_INT32)
      expectSame("whole", std::array{-70000, 5, 300, -7});
    else if (type >= CL_UNSIGNED_INT8 && type <= CL_UNSIGNED_INT32)
      expectSame("natural", std::array{70000U, 5U, 300U, 7U});
    else
      expectSame("real", std::array{0.3F, -1.5F, 0.5F, 0.9F});
  }
}

TEST_F(Images, FillIgnoresTheApplicationsRoundingMode) {
  std::fesetround(FE_TOWARDZERO);
  auto pixel = filled<cl_uchar>({CL_R, CL_UNORM_INT8}, {0.999F});
  std::fesetround(FE_TONEAREST);
  EXPECT_THAT(pixel, ElementsAre(255));
}

TEST_F(Images, HostPitchesAreHonouredForEveryType) {
  struct Case {
    cl_image_desc desc;
    Triple extent;
    Bytes pixels;
  };
  Bytes host(32);
  std::iota(host.begin(), host.end(), 0);
  for (const auto& [desc, extent, pixels] : {
           Case{{CL_MEM_OBJECT_IMAGE1D, 2}, {2, 1, 1}, {0, 1}},
           Case{{CL_MEM_OBJECT_IMAGE1D_ARRAY, 2, 0, 0, 2, 3, 9}, {2, 2, 1}, {0, 1, 9, 10}},
           Case{{CL_MEM_OBJECT_IMAGE2D, 2, 2, 0, 0, 3}, {2, 2, 1}, {0, 1, 3, 4}},
           Case{{CL_MEM_OBJECT_IMAGE2D_ARRAY, 1, 2, 0, 2, 3, 9}, {1, 2, 2}, {0, 3, 9, 12}},
           Case{{CL_MEM_OBJECT_IMAGE3D, 1, 2, 2, 0, 3, 0}, {1, 2, 2}, {0, 3, 6, 9}},
       })
    for (cl_mem_flags flags : {CL_MEM_COPY_HOST_PTR, CL_MEM_USE_HOST_PTR})
      EXPECT_EQ(read<cl_uchar>(Memory(create(grey, desc, flags, host.data())), extent), pixels) << desc.image_type;
}

TEST_F(Images, ImageOfABufferSharesItsBytes) {
  auto buffer = device.upload(Bytes(8, 9));
  Memory image = create(grey, {.image_type = CL_MEM_OBJECT_IMAGE2D,
                               .image_width = 3,
                               .image_height = 2,
                               .image_row_pitch = 4,
                               .buffer = buffer});
  const cl_uint color[4] = {1};
  Triple origin{1, 0, 0};
  Triple region{2, 2, 1};
  clEnqueueFillImage(device.queue(), image, color, origin.data(), region.data(), 0, nullptr, nullptr);
  EXPECT_THAT(device.read(buffer), ElementsAre(9, 1, 1, 9, 9, 1, 1, 9));
}

TEST_F(Images, WrongDescriptionsAreRefused) {
  auto refused = [&](cl_image_format format, cl_image_desc desc) {
    return refusal(clCreateImage, device.context(), 0, &format, &desc, nullptr);
  };
  auto small = device.allocate<char>(3);
  EXPECT_EQ(refused({CL_BGRA, CL_FLOAT}, {CL_MEM_OBJECT_IMAGE2D, 1, 1}), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  EXPECT_EQ(refused({CL_DEPTH, CL_FLOAT}, {CL_MEM_OBJECT_IMAGE3D, 1, 1, 1}), CL_IMAGE_FORMAT_NOT_SUPPORTED);
  EXPECT_EQ(refused(grey, {CL_MEM_OBJECT_IMAGE2D, 1, 0}), CL_INVALID_IMAGE_SIZE);
  EXPECT_EQ(refused(grey, {CL_MEM_OBJECT_IMAGE2D, 1 << 20, 1}), CL_INVALID_IMAGE_SIZE);
  EXPECT_EQ(refused(grey, {CL_MEM_OBJECT_IMAGE2D, 1, 1, 0, 0, 8}), CL_INVALID_IMAGE_DESCRIPTOR);
  EXPECT_EQ(refused(grey, {.image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER, .image_width = 4, .buffer = small}),
            CL_INVALID_IMAGE_SIZE);
}

} // namespace
} // namespace clarify::test
