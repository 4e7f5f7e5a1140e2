#include "runtime/inspect/debugger.hpp"

#include "report/debugger_hook.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

namespace clarify::runtime {
namespace {

namespace fs = std::filesystem;

/// Set while this thread reports from inside a kernel.
thread_local bool* printedInKernel = nullptr;

void stopAtFinding() {
  if (printedInKernel)
    *printedInKernel = true;
  else if (isDebugged())
    __builtin_debugtrap();
}

[[gnu::constructor]] void stopAtFindings() {
  if (std::getenv(report::debugVariable))
    report::afterFaultPrinted = stopAtFinding;
}

} // namespace

bool isDebugged() {
  if (!report::afterFaultPrinted)
    return false;
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word;)
    if (pid_t tracer = 0; word == "TracerPid:")
      return status >> tracer && tracer != 0;
  return false;
}

std::map<std::string, std::string> exposeSources(const compiler::Module& module, unsigned programNumber) {
  const fs::path folder = std::getenv(report::debugVariable);
  std::map<std::string, std::string> paths;
  for (const auto& [name, text] : module.sources) {
    std::error_code ignored;
    fs::path path = fs::absolute(name, ignored);
    if (!fs::is_regular_file(path, ignored)) {
      const bool isMain = name == compiler::mainSourceName;
      path = folder / fmt::format("program-{}{}.cl", programNumber, isMain ? "" : fmt::format("-{}", paths.size()));
      std::ofstream(path, std::ios::binary) << text;
    }
    paths[name] = path;
  }
  return paths;
}

bool reportAtOnce(const FaultContext& context, const Faults& faults) {
  using enum compiler::Site::Kind;
  const compiler::Site::Kind kind = context.site(faults.tests.begin()->first).kind;
  // These are faults of the arguments, judged by all accesses together.
  if (kind == AccessMode || kind == Restrict)
    return false;
  bool printed = false;
  printedInKernel = &printed;
  if (kind == UnsetBranch || kind == UnsetAddress || kind == UnsetPrint)
    reportUninitialized(context, faults);
  else
    reportFaults(context, faults);
  printedInKernel = nullptr;
  return printed;
}

} // namespace clarify::runtime
