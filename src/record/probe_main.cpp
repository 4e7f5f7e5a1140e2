// clarify-probe LIBRARY PLATFORM DEVICE OPTIONS [MACRO...] writes the description of a device to descriptor 3.
// See probe.hpp.

#include "devices/description.hpp"
#include "record/vendor.hpp"

#include <unistd.h>

#include <cstdio>

int main(int argc, char** argv) {
  using namespace clarify;
  constexpr int leadingArguments = 5;
  constexpr unsigned patienceSeconds = 60;
  if (argc < leadingArguments)
    return 1;
  alarm(patienceSeconds);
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
