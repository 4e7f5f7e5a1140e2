#include "cli/run_folder.hpp"
#include "cli/subcommand.hpp"

#include <fmt/core.h>

namespace clarify::cli {
namespace {

int registerPlatform(const Invocation& invocation) {
  std::filesystem::path folder = invocation.value("--folder").value_or("/etc/OpenCL/vendors");
  try {
    if (invocation.has("--remove"))
      fmt::print("Clarify {} registered in {}.\n",
                 std::filesystem::remove(folder / icdFileName) ? "is no longer" : "was not", folder.string());
    else {
      writeIcdFile(folder, installedLibrary("libclarify.so"));
      fmt::print("Clarify is now a platform for every program whose ICD loader reads {}.\n", folder.string());
    }
  } catch (const std::system_error& error) {
    throw std::runtime_error(fmt::format("cannot change {}: {}{}", folder.string(), error.code().message(),
                                         error.code() == std::errc::permission_denied ? "; try with sudo" : ""));
  }
  return 0;
}

const Registration registration({
    .name = "register",
    .operands = Operands::None,
    .summary = "Make Clarify a system-wide OpenCL platform",
    .description =
        "Adds Clarify to the platforms that every OpenCL program on this system sees. A program that takes the "
        "first platform may then run on Clarify instead of a GPU. The other commands do not need this.",
    .flags = {{"--remove", nullptr, "Take the registration back"},
              {"--folder", "DIR", "The folder of .icd files (default /etc/OpenCL/vendors)"}},
    .examples = {"sudo clarify register", "sudo clarify register --remove", "clarify register --folder ~/vendors"},
    .run = registerPlatform,
});

} // namespace
} // namespace clarify::cli
