// clarify-probe LIBRARY PLATFORM DEVICE OPTIONS [MACRO...] writes the description of a device to descriptor 3.
// See probe.hpp.

#include "devices/description.hpp"
#include "record/vendor.hpp"

#include <unistd.h>

#include <cstdio>
#include <ctime>
#include <thread>

namespace {

/// A driver may hang in any kernel, asleep or spinning, and the program must still get to its own.
void giveUpOnHang() {
  constexpr unsigned intervalSeconds = 3;
  constexpr unsigned intervals = 20;
  constexpr std::clock_t leastWork = CLOCKS_PER_SEC / 1000;
  for (unsigned interval = 0; interval < intervals; ++interval) {
    std::clock_t before = std::clock();
    sleep(intervalSeconds);
    if (std::clock() - before < leastWork)
      break;
  }
  _exit(1);
}

} // namespace

int main(int argc, char** argv) {
  using namespace clarify;
  constexpr int leadingArguments = 5;
  if (argc < leadingArguments)
    return 1;
  std::thread(giveUpOnHang).detach();
  try {
    cl_platform_id platform = record::platformsOf(argv[1]).at(std::stoul(argv[2])).handle;
    cl_device_id device = record::devicesOf(platform).at(std::stoul(argv[3]));
    dprintf(3, "%s",
            devices::toJson(devices::describe(device, argv[4], {argv + leadingArguments, argv + argc})).c_str());
  } catch (const std::exception&) {
    return 1;
  }
  // Some drivers take long to shut down.
  _exit(0);
}
