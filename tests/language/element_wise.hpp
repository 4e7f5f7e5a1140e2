#pragma once

#include "support/device.hpp"

#include <fmt/format.h>

#include <cstdint>

namespace clarify::test {

template <class T> inline constexpr const char* typeName = nullptr;
template <> inline constexpr const char* typeName<std::int8_t> = "char";
template <> inline constexpr const char* typeName<std::uint8_t> = "uchar";
template <> inline constexpr const char* typeName<std::int16_t> = "short";
template <> inline constexpr const char* typeName<std::uint16_t> = "ushort";
template <> inline constexpr const char* typeName<std::int32_t> = "int";
template <> inline constexpr const char* typeName<std::uint32_t> = "uint";
template <> inline constexpr const char* typeName<std::int64_t> = "long";
template <> inline constexpr const char* typeName<std::uint64_t> = "ulong";
template <> inline constexpr const char* typeName<float> = "float";
template <> inline constexpr const char* typeName<double> = "double";

/// The OpenCL C `expression` of `x` and `y`, for each pair of their values, a work-item each.
template <class Result, class X, class Y = X>
std::vector<Result> evaluate(const std::string& expression, const std::vector<X>& xs, const std::vector<Y>& ys,
                             const Range& range) {
  const Device device;
  const Program program = device.build(fmt::format(R"(
      #pragma OPENCL EXTENSION cl_khr_fp16 : enable
      kernel void evaluate(global {0}* out, global const {1}* xs, global const {2}* ys) {{
        const size_t i = get_global_id(0);
        const {1} x = xs[i];
        const {2} y = ys[i];
        out[i] = {3};
      }})",
                                                   typeName<Result>, typeName<X>, typeName<Y>, expression),
                                       "-cl-std=CL3.0");
  const auto out = device.allocate<Result>(xs.size());
  device.launch(program.kernel("evaluate"), range, out, device.upload(xs), device.upload(ys));
  return device.read(out);
}

template <class Result, class X, class Y = X>
std::vector<Result> evaluate(const std::string& expression, const std::vector<X>& xs, const std::vector<Y>& ys) {
  return evaluate<Result>(expression, xs, ys, {.global = {xs.size()}});
}

template <class Result, class X> std::vector<Result> evaluate(const std::string& expression, const std::vector<X>& xs) {
  return evaluate<Result>(expression, xs, xs);
}

/// What the kernel `k(global T* out)` of `source` leaves in `count` zeros.
template <class T = int>
std::vector<T> run(const std::string& source, std::size_t count, const std::string& options = "",
                   const Range& range = {.global = {1}}) {
  const Device device;
  const auto out = device.upload(std::vector<T>(count));
  device.launch(device.build(source, options).kernel("k"), range, out);
  return device.read(out);
}

} // namespace clarify::test
