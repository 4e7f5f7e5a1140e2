// Holds OpenCV's filters on a UMat, which are OpenCL kernels, against the same filters on a Mat, which are not.
#include <opencv2/core/ocl.hpp>
#include <opencv2/imgproc.hpp>

#include <cstdio>

namespace {

/// OpenCV's two implementations round differently.
template <class Filter> void compare(const char* name, const cv::Mat& image, Filter filter) {
  cv::Mat expected;
  cv::UMat input;
  cv::UMat actual;
  image.copyTo(input);
  filter(image, expected);
  filter(input, actual);
  std::printf("%s %s\n", name,
              cv::norm(expected, actual.getMat(cv::ACCESS_READ), cv::NORM_INF) <= 1 ? "right" : "wrong");
}

} // namespace

int main() {
  using In = cv::InputArray;
  using Out = cv::OutputArray;
  cv::Mat colour(123, 157, CV_8UC3);
  cv::Mat grey(123, 157, CV_8UC1);
  cv::randu(colour, 0, 256);
  cv::randu(grey, 0, 200);
  compare("cvtColor", colour, [](In in, Out out) { cv::cvtColor(in, out, cv::COLOR_BGR2GRAY); });
  compare("GaussianBlur", grey, [](In in, Out out) { cv::GaussianBlur(in, out, {7, 7}, 2); });
  compare("medianBlur", grey, [](In in, Out out) { cv::medianBlur(in, out, 3); });
  compare("Sobel", grey, [](In in, Out out) { cv::Sobel(in, out, CV_32F, 1, 0); });
  compare("erode", grey, [](In in, Out out) { cv::erode(in, out, cv::noArray()); });
  compare("resize", colour, [](In in, Out out) { cv::resize(in, out, {100, 77}); });
  compare("equalizeHist", grey, [](In in, Out out) { cv::equalizeHist(in, out); });
}
