#include "cli/subcommand.hpp"
#include "compiler/language_support.hpp"
#include "devices/installed.hpp"
#include "report/report_file.hpp"
#include "report/text_format.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace clarify::cli {
namespace {

using devices::Installed;

bool isGpu(const Installed& device) { return (device.description.number("CL_DEVICE_TYPE") & CL_DEVICE_TYPE_GPU) != 0; }

void print(const Installed& device) {
  const auto text = [&](const char* query) { return report::printable(device.description.text(query)); };
  const auto number = [&](const char* query) { return device.description.number(query); };
  fmt::print("{}  {}{}\n", device.number, text("CL_DEVICE_NAME"), isGpu(device) ? " (GPU)" : "");
  fmt::print("     {}, {}, driver {}\n", text("CL_PLATFORM_NAME"), text("CL_DEVICE_VERSION"),
             text("CL_DRIVER_VERSION"));
  fmt::print("     {} compute units, {} work-items and {} KiB for a group, {} MiB in all\n",
             number("CL_DEVICE_MAX_COMPUTE_UNITS"), number("CL_DEVICE_MAX_WORK_GROUP_SIZE"),
             number("CL_DEVICE_LOCAL_MEM_SIZE") >> 10, number("CL_DEVICE_GLOBAL_MEM_SIZE") >> 20);
}

/// The extensions that its kernels can use, and Clarify's cannot.
std::vector<std::string> foreignExtensions(const devices::Description& description) {
  std::vector<std::string> names;
  for (const auto& [name, value] : description.macros)
    if (name.starts_with("cl_") && std::ranges::count(language::extensions, name, &language::NamedVersion::name) == 0)
      names.push_back(name);
  return names;
}

void save(const Installed& device, const std::string& path) {
  devices::Description description = devices::describe(device.handle);
  description.platformIndex = device.platformIndex;
  report::writeFile(path, devices::toJson(description));
  report::say(fmt::format("saved {} as {}. Use it with `clarify --like`.", device.number, path));
  if (description.macros.empty())
    report::say("the driver could not run a kernel, so its macros and its sub-group size are not in the file.");
  if (const std::vector<std::string> foreign = foreignExtensions(description); !foreign.empty())
    report::say(fmt::format("kernels will not see these, which Clarify lacks: {}", fmt::join(foreign, " ")));
}

int listOrSave(const Invocation& invocation) {
  std::vector<Installed> installed = devices::findInstalled();
  if (const std::optional<std::string> wanted = invocation.value("--device")) {
    std::erase_if(installed, [&](const Installed& device) { return device.number != *wanted; });
    if (installed.empty())
      throw std::invalid_argument(fmt::format("`clarify devices` lists no device {}", *wanted));
  }
  const std::optional<std::string> path = invocation.value("--save");
  if (!path) {
    std::ranges::for_each(installed, print);
    return 0;
  }
  const auto gpu = std::ranges::find_if(installed, isGpu);
  const Installed& chosen = gpu != installed.end() ? *gpu : installed.front();
  print(chosen);
  std::fflush(stdout);
  save(chosen, *path);
  return 0;
}

const Registration registration({
    .name = "devices",
    .operands = Operands::None,
    .summary = "List the installed devices, or store one for --like",
    .description = "Lists the OpenCL devices that a program would see without Clarify.\n"
                   "With --save, stores one's limits, names, extensions, image formats, sub-group size and predefined "
                   "macros. `clarify --like FILE` makes Clarify's device take them on, on any machine.",
    .flags = {{"--save", "FILE", "Store the first GPU, or else the first device, as JSON"},
              {"--device", "P:D", "Take the device with this number in the list"}},
    .examples = {"clarify devices", "clarify devices --device 1:0 --save gpu.json"},
    .run = listOrSave,
});

} // namespace
} // namespace clarify::cli
