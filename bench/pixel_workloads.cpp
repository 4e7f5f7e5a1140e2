#include "trial.hpp"

#include <algorithm>

namespace clarify::bench {
namespace {

constexpr int width = 1920, height = 1080;
const test::Range wholeFrame{{width, height}, {16, 8}};

/// Random pixels of some number of 8-bit channels.
struct Frame {
  Frame(Trial& trial, int channels)
      : channels(channels), bytes(trial.random<cl_uchar>(width * height * channels, 0, 256)) {}

  /// Coordinates are clamped to the edge.
  int at(int x, int y, int channel) const {
    return bytes[(std::clamp(y, 0, height - 1) * width + std::clamp(x, 0, width - 1)) * channels + channel];
  }

  /// Holds a frame of the same format against `expected(x, y, channel)`.
  template <class Expected>
  void verify(Trial& trial, const std::vector<cl_uchar>& actual, double tolerance, const Expected& expected) const {
    for (int i : trial.sample(bytes.size()))
      trial.expect(i, actual[i], expected(i / channels % width, i / channels / width, i % channels), tolerance);
  }

  int channels;
  std::vector<cl_uchar> bytes;
};

template <class Expected> void filter(Trial& trial, const Frame& frame, const char* name, const Expected& expected) {
  constexpr int frames = 10;
  auto in = trial.upload(frame.bytes), out = trial.allocate<cl_uchar>(frame.bytes.size());
  auto kernel = trial.kernel(name);
  trial.measure([&] {
    for (int i = 0; i < frames; ++i)
      trial.launch(kernel, wholeFrame, in, out, width, height);
  });
  frame.verify(trial, trial.read(out), 0, expected);
}

void sharpen(Trial& trial) {
  Frame frame(trial, 4);
  filter(trial, frame, "sharpen", [&](int x, int y, int c) {
    int around = frame.at(x - 1, y, c) + frame.at(x + 1, y, c) + frame.at(x, y - 1, c) + frame.at(x, y + 1, c);
    return c == 3 ? frame.at(x, y, c) : std::clamp((8 * frame.at(x, y, c) - around) >> 2, 0, 255);
  });
}

void median(Trial& trial) {
  Frame frame(trial, 1);
  filter(trial, frame, "median", [&](int x, int y, int) {
    std::vector<int> window(9);
    for (int i = 0; i < 9; ++i)
      window[i] = frame.at(x + i % 3 - 1, y + i / 3 - 1, 0);
    std::ranges::sort(window);
    return window[4];
  });
}

test::Memory createImage(const Trial& trial, cl_mem_flags flags, void* pixels) {
  cl_image_format format{CL_RGBA, CL_UNORM_INT8};
  cl_image_desc description{.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = width, .image_height = height};
  cl_int status = CL_SUCCESS;
  test::Memory image = clCreateImage(trial.context(), flags, &format, &description, pixels, &status);
  test::check(status, "clCreateImage");
  return image;
}

void rotateImage(Trial& trial) {
  constexpr float cosine = 0.96F, sine = 0.28F;
  Frame frame(trial, 4);
  test::Memory in = createImage(trial, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, frame.bytes.data());
  test::Memory out = createImage(trial, CL_MEM_WRITE_ONLY, nullptr);
  auto kernel = trial.kernel("rotate_image");
  trial.measure([&] { trial.launch(kernel, wholeFrame, in, out, cosine, sine); });

  std::vector<cl_uchar> rotated(frame.bytes.size());
  const std::size_t origin[] = {0, 0, 0}, region[] = {width, height, 1};
  test::check(
      clEnqueueReadImage(trial.queue(), out, CL_TRUE, origin, region, 0, 0, rotated.data(), 0, nullptr, nullptr),
      "clEnqueueReadImage");
  frame.verify(trial, rotated, 2, [&](int x, int y, int c) {
    double dx = x + 0.5 - width / 2.0, dy = y + 0.5 - height / 2.0;
    double u = cosine * dx - sine * dy + width / 2.0 - 0.5, v = sine * dx + cosine * dy + height / 2.0 - 0.5;
    int left = static_cast<int>(std::floor(u)), top = static_cast<int>(std::floor(v));
    auto along = [&](int row) { return std::lerp(frame.at(left, row, c), frame.at(left + 1, row, c), u - left); };
    return std::lerp(along(top), along(top + 1), v - top);
  });
}

} // namespace

std::span<const Workload> pixelWorkloads() {
  static constexpr Workload workloads[] = {{"sharpen", sharpen}, {"median", median}, {"rotate_image", rotateImage}};
  return workloads;
}

} // namespace clarify::bench
