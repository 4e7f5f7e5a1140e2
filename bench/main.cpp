// `workloads` lists the workloads. `workloads SECONDS NAME` times and verifies one, or `all`, on the first platform.

#include "trial.hpp"

#include <fmt/core.h>

int main(int argc, char** argv) {
  using namespace clarify::bench;
  int status = EXIT_SUCCESS;
  for (auto family : {numericWorkloads(), pixelWorkloads(), integerWorkloads(), inPlaceWorkloads()}) {
    for (const Workload& workload : family) {
      if (argc != 3) {
        fmt::print("{}\n", workload.name);
      } else if (std::string_view wanted = argv[2]; wanted == "all" || wanted == workload.name) {
        try {
          Trial trial(workload.name, std::stod(argv[1]));
          workload.run(trial);
          fmt::print("{}\n", trial.summary());
        } catch (const std::exception& error) {
          fmt::print(stderr, "{}: {}\n", workload.name, error.what());
          status = EXIT_FAILURE;
        }
      }
    }
  }
  return status;
}
