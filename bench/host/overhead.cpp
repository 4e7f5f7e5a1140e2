// Usage: host-overhead SECONDS
// Prints the median time of each kind of call as a line "name seconds", and then "soak seconds bytes" for each tenth of
// a million commands. overhead.py runs it with and without the host checks.

#include "support/device.hpp"

#include <fmt/core.h>

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <fstream>

namespace {

using namespace clarify::test;
using Clock = std::chrono::steady_clock;

double secondsSince(Clock::time_point start) { return std::chrono::duration<double>(Clock::now() - start).count(); }

/// At least 12 batches, so that a slow call is timed in those first turns in which the checks look closest.
void timeCalls(const char* name, double seconds, int batch, auto&& call) {
  std::vector<double> times;
  for (auto start = Clock::now(); times.size() < 12 || (batch > 1 && secondsSince(start) < seconds);) {
    auto before = Clock::now();
    for (int index = 0; index < batch; ++index)
      call();
    times.push_back(secondsSince(before) / batch);
  }
  std::ranges::sort(times);
  fmt::print("{} {}\n", name, times[times.size() / 2]);
}

long residentBytes() {
  long pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * getpagesize();
}

} // namespace

int main(int argc, char** argv) {
  double seconds = argc > 1 ? std::stod(argv[1]) : 0.2;
  Device device;
  Kernel kernel = device.build("kernel void count(global int* p) { ++*p; }").kernel("count");
  Buffer<int> counter = device.upload<int>({0});
  setArgument(kernel, 0, counter);
  auto launch = [&] {
    std::size_t one = 1;
    check(clEnqueueNDRangeKernel(device.queue(), kernel, 1, nullptr, &one, nullptr, 0, nullptr, nullptr), "launch");
  };
  auto read = [&](const Buffer<int>& buffer, cl_bool blocks, int* to) {
    check(clEnqueueReadBuffer(device.queue(), buffer, blocks, 0, buffer.count * sizeof *to, to, 0, nullptr, nullptr),
          "read");
  };
  auto write = [&](const Buffer<int>& buffer, cl_bool blocks, const int* from) {
    check(
        clEnqueueWriteBuffer(device.queue(), buffer, blocks, 0, buffer.count * sizeof *from, from, 0, nullptr, nullptr),
        "write");
  };

  int count = 0;
  timeCalls("wait", seconds, 200, [&] { device.finish(); });
  timeCalls("set-argument", seconds, 200, [&] { setArgument(kernel, 0, counter); });
  timeCalls("launch-and-wait", seconds, 200, [&] { launch(), device.finish(); });
  timeCalls("small-read-and-wait", seconds, 200, [&] { read(counter, CL_FALSE, &count), device.finish(); });

  std::vector<int> host(16 << 20, 1);
  Buffer<int> large = device.upload(host);
  timeCalls("64MiB-blocking-read", seconds, 1, [&] { read(large, CL_TRUE, host.data()); });
  timeCalls("64MiB-blocking-write", seconds, 1, [&] { write(large, CL_TRUE, host.data()); });
  timeCalls("64MiB-read-and-wait", seconds, 1, [&] { read(large, CL_FALSE, host.data()), device.finish(); });
  timeCalls("64MiB-write-and-wait", seconds, 1, [&] { write(large, CL_FALSE, host.data()), device.finish(); });

  for (int tenth = 0; tenth < 10; ++tenth) {
    auto start = Clock::now();
    for (int step = 0; step < 25'000; ++step) {
      Buffer<int> scratch = device.allocate<int>(1);
      write(scratch, CL_FALSE, host.data());
      launch();
      launch();
      read(scratch, CL_FALSE, &count);
      device.finish();
    }
    fmt::print("soak {} {}\n", secondsSince(start) / 100'000, residentBytes());
  }
}
