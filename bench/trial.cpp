#include "trial.hpp"

#include <fmt/core.h>

#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <fstream>

namespace clarify::bench {
namespace {

double secondsFor(const std::function<void()>& work) {
  auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

} // namespace

Trial::Trial(const std::string& workload, double budgetSeconds) // NOLINT(bugprone-random-generator-seed)
    : workload_(workload), budgetSeconds_(budgetSeconds) {
  std::ifstream file(fmt::format("{}/{}.cl", KERNEL_FOLDER, workload));
  std::string source(std::istreambuf_iterator<char>(file), {});
  firstRunSeconds_ = secondsFor([&] { program_ = build(source); });
}

void Trial::measure(const std::function<void()>& iteration) {
  auto toCompletion = [&] {
    iteration();
    finish();
  };
  firstRunSeconds_ += secondsFor(toCompletion);
  for (double spent = 0; spent < budgetSeconds_;)
    spent += seconds_.emplace_back(secondsFor(toCompletion));
  std::ranges::sort(seconds_);
}

std::vector<std::size_t> Trial::sample(std::size_t count, std::size_t samples) {
  std::vector<std::size_t> indexes = random<std::size_t>(samples, 0, static_cast<double>(count));
  indexes.insert(indexes.end(), {0, count - 1});
  return indexes;
}

void Trial::expect(std::size_t index, double actual, double expected, double tolerance) {
  if (!(std::abs(actual - expected) <= tolerance))
    throw std::runtime_error(fmt::format("output {} is {}, not {}", index, actual, expected));
  ++verified_;
}

std::string Trial::summary() const {
  if (verified_ == 0)
    throw std::runtime_error("nothing was verified");
  std::array<char, 256> version{};
  test::check(clGetPlatformInfo(platform(), CL_PLATFORM_VERSION, version.size(), version.data(), nullptr),
              "clGetPlatformInfo");
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return fmt::format(R"({{"workload": "{}", "platform": "{}", "first_run_s": {}, "median_s": {}, "peak_mib": {}}})",
                     workload_, version.data(), firstRunSeconds_, seconds_.empty() ? 0 : seconds_[seconds_.size() / 2],
                     usage.ru_maxrss / 1024);
}

} // namespace clarify::bench
