#include "language/element_wise.hpp"

#include <gmock/gmock.h>

namespace clarify::test {
namespace {

using testing::ElementsAre;
using testing::FloatNear;

class Image : public testing::Test {
protected:
  template <class T>
  Memory create(cl_image_format format, cl_image_desc description, std::vector<T> pixels,
                cl_mem_flags access = CL_MEM_READ_ONLY) const {
    cl_int status = CL_SUCCESS;
    Memory image =
        clCreateImage(device.context(), access | CL_MEM_COPY_HOST_PTR, &format, &description, pixels.data(), &status);
    check(status, "clCreateImage");
    return image;
  }

  /// The components of `expression`, in which `image` is of `type`.
  std::vector<float> read(const Memory& image, const char* type, const char* sampler, const char* expression) const {
    const Program program = device.build(fmt::format(R"(
        constant sampler_t sampler = {};
        kernel void k(global float4* out, {} image) {{ *out = convert_float4({}); }})",
                                                     sampler, type, expression),
                                         "-cl-std=CL3.0");
    const auto out = device.allocate<float>(4);
    device.launch(program.kernel("k"), {.global = {1}}, out, image);
    return device.read(out);
  }

  /// The bytes that `call` leaves in an image of one pixel.
  std::vector<std::uint8_t> write(cl_image_format format, std::size_t bytes, const char* call) const {
    std::vector<std::uint8_t> pixel(bytes);
    const Memory image = create(format, {CL_MEM_OBJECT_IMAGE1D, 1}, pixel, CL_MEM_WRITE_ONLY);
    device.launch(device.build(fmt::format("kernel void k(write_only image1d_t image) {{ {}; }}", call)).kernel("k"),
                  {.global = {1}}, image);
    const std::size_t origin[3]{};
    const std::size_t region[]{1, 1, 1};
    check(clEnqueueReadImage(device.queue(), image, CL_TRUE, origin, region, 0, 0, pixel.data(), 0, nullptr, nullptr),
          "clEnqueueReadImage");
    return pixel;
  }

  Device device;
};

TEST_F(Image, AddressingModesTreatOutsideCoordinatesAsSpecified) {
  const Memory row = create<float>({CL_R, CL_FLOAT}, {CL_MEM_OBJECT_IMAGE1D, 4}, {10, 20, 30, 40});
  const auto outside = [&](const std::string& mode) {
    return read(row, "image1d_t", ("CLK_NORMALIZED_COORDS_TRUE | CLK_FILTER_NEAREST | " + mode).c_str(),
                "(float4)(read_imagef(image, sampler, -0.3f).xw, read_imagef(image, sampler, 1.1f).xy)");
  };
  EXPECT_THAT(outside("CLK_ADDRESS_CLAMP"), ElementsAre(0, 1, 0, 0));
  EXPECT_THAT(outside("CLK_ADDRESS_CLAMP_TO_EDGE"), ElementsAre(10, 1, 40, 0));
  EXPECT_THAT(outside("CLK_ADDRESS_REPEAT"), ElementsAre(30, 1, 10, 0));
  EXPECT_THAT(outside("CLK_ADDRESS_MIRRORED_REPEAT"), ElementsAre(20, 1, 40, 0));
}

TEST_F(Image, LinearFilteringBlendsSlicesButNotLayers) {
  const std::vector<float> pixels{0, 1, 10, 11, 100, 101, 110, 111};
  const char* sampler = "CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR";
  const char* expression = "read_imagef(image, sampler, (float4)(0.75f, 1, 1.25f, 0))";
  EXPECT_THAT(
      read(create({CL_R, CL_FLOAT}, {CL_MEM_OBJECT_IMAGE3D, 2, 2, 2}, pixels), "image3d_t", sampler, expression),
      ElementsAre(80.25, 0, 0, 1));
  EXPECT_THAT(read(create({CL_R, CL_FLOAT}, {CL_MEM_OBJECT_IMAGE2D_ARRAY, 2, 2, 0, 2}, pixels), "image2d_array_t",
                   sampler, expression),
              ElementsAre(105.25, 0, 0, 1));
}

TEST_F(Image, ReadsDecodeEachFormat) {
  const auto decode = [&](cl_image_format format, const char* expression) {
    return read(create<std::uint8_t>(format, {CL_MEM_OBJECT_IMAGE2D, 1, 1}, {0x00, 0x33, 0x80, 0xff}), "image2d_t",
                "CLK_FILTER_NEAREST", expression);
  };
  const char* floats = "read_imagef(image, (int2)0)";
  EXPECT_THAT(decode({CL_BGRA, CL_UNORM_INT8}, floats), ElementsAre(128 / 255.0F, 0.2F, 0, 1));
  EXPECT_THAT(decode({CL_RGBA, CL_SNORM_INT8}, floats), ElementsAre(0, 51 / 127.0F, -1, -1 / 127.0F));
  EXPECT_THAT(decode({CL_RA, CL_UNORM_INT8}, floats), ElementsAre(0, 0, 0, 0.2F));
  EXPECT_THAT(decode({CL_RGB, CL_UNORM_SHORT_565}, floats), ElementsAre(6 / 31.0F, 24 / 63.0F, 0, 1));
  EXPECT_THAT(decode({CL_RGB, CL_UNORM_INT_101010}, floats),
              ElementsAre(1016 / 1023.0F, 12 / 1023.0F, 768 / 1023.0F, 1));
  EXPECT_THAT(decode({CL_R, CL_HALF_FLOAT}, floats), ElementsAre(0.21875, 0, 0, 1));
  EXPECT_THAT(decode({CL_sRGBA, CL_UNORM_INT8}, floats),
              ElementsAre(0, FloatNear(0.033105, 1e-6), FloatNear(0.215861, 1e-6), 1));
  EXPECT_THAT(decode({CL_RG, CL_SIGNED_INT16}, "read_imagei(image, (int2)0)"), ElementsAre(0x3300, -128, 0, 1));
}

TEST_F(Image, WritesRoundAndSaturate) {
  EXPECT_THAT(write({CL_BGRA, CL_UNORM_INT8}, 4, "write_imagef(image, 0, (float4)(2, 0.5f, NAN, -1))"),
              ElementsAre(0, 128, 255, 0));
  EXPECT_THAT(write({CL_RGB, CL_UNORM_SHORT_555}, 2, "write_imagef(image, 0, (float4)(2, 0.5f, 0.1f, INFINITY))"),
              ElementsAre(0x03, 0x7e));
  EXPECT_THAT(write({CL_RGBA, CL_SIGNED_INT8}, 4, "write_imagei(image, 0, (int4)(300, -300, -1, 5))"),
              ElementsAre(127, 128, 255, 5));
  EXPECT_THAT(write({CL_RG, CL_UNSIGNED_INT16}, 4, "write_imageui(image, 0, (uint4)(70000, 258, 9, 9))"),
              ElementsAre(255, 255, 2, 1));
}

} // namespace
} // namespace clarify::test
