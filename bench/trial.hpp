#pragma once

#include "support/device.hpp"

#include <functional>
#include <random>
#include <span>

namespace clarify::bench {

/// One workload on the first OpenCL device. The workload makes its inputs, calls `measure` once, and then holds the
/// outputs against a computation on the host.
class Trial : public test::Device {
public:
  /// Builds kernels/`workload`.cl.
  Trial(const std::string& workload, double budgetSeconds);

  test::Kernel kernel(const std::string& name) const { return program_.kernel(name); }

  /// `count` values from `lowest` up to, but not including, `limit`.
  template <class T> std::vector<T> random(std::size_t count, double lowest, double limit) {
    std::vector<T> values(count);
    for (T& value : values)
      value = static_cast<T>(lowest + (limit - lowest) * (static_cast<double>(random_()) * 0x1p-32));
    return values;
  }

  /// Runs `iteration` once, and then again and again until the budget is spent. Each run must leave the same outputs.
  void measure(const std::function<void()>& iteration);

  /// The indexes below `count` that are worth verifying: both ends, and a sample of the rest.
  std::vector<std::size_t> sample(std::size_t count, std::size_t samples = 2000);
  /// Throws std::runtime_error if the output at `index` is wrong.
  void expect(std::size_t index, double actual, double expected, double tolerance = 0);

  /// One line of JSON. Throws if nothing was verified.
  std::string summary() const;

private:
  std::string workload_;
  double budgetSeconds_;
  std::mt19937 random_; // NOLINT(bugprone-random-generator-seed): every platform must get the same inputs.
  test::Program program_;
  double firstRunSeconds_ = 0; ///< With the build.
  std::vector<double> seconds_;
  std::size_t verified_ = 0;
};

struct Workload {
  const char* name;
  void (*run)(Trial&);
};

std::span<const Workload> numericWorkloads();
std::span<const Workload> pixelWorkloads();
std::span<const Workload> integerWorkloads();
std::span<const Workload> inPlaceWorkloads();

} // namespace clarify::bench
