#include "runtime/inspect/debugger.hpp"

#include "report/debugger_hook.hpp"
#include "report/origin_finder.hpp"
#include "report/source_files.hpp"
#include "support/tracer.hpp"

#include <fmt/core.h>

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <mutex>

namespace clarify::runtime {
namespace {

namespace fs = std::filesystem;

/// Set while this thread reports from inside a kernel.
thread_local bool* printedInKernel = nullptr;

/// The user's file that the source was read from, to which the program may have added.
std::optional<fs::path> findFile(const compiler::SourceFile& source) {
  if (std::error_code ignored; fs::is_regular_file(source.name, ignored))
    return fs::absolute(source.name, ignored);
  const std::string_view text = source.text;
  const auto line = static_cast<unsigned>(std::ranges::count(text.substr(0, text.find('(')), '\n')) + 1;
  report::Finding sample{.locations = {{.file = source.name, .line = line, .column = 1}}};
  report::quote(text, sample.locations.front());
  report::OriginFinder().complete(sample);
  const std::string& path = report::inUsersFile(sample.locations.front()).file;
  const std::optional<std::string> stored = report::readSourceFile(path);
  return stored && text.starts_with(*stored) ? std::optional(fs::absolute(path)) : std::nullopt;
}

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

bool isDebugged() { return report::afterFaultPrinted && isTraced(); }

std::map<std::string, std::string> exposeSources(const compiler::Module& module, unsigned programNumber) {
  static std::mutex mutex;
  static std::map<std::pair<unsigned, std::string>, std::string> pathOfText;
  const std::scoped_lock lock(mutex);
  std::map<std::string, std::string> paths;
  for (const compiler::SourceFile& source : module.sources) {
    std::string& path = pathOfText[{programNumber, source.text}];
    if (path.empty())
      path = findFile(source).value_or("");
    if (path.empty()) {
      const std::string suffix = source.name == compiler::mainSourceName ? "" : fmt::format("-{}", paths.size());
      path = fs::path(std::getenv(report::debugVariable)) / fmt::format("program-{}{}.cl", programNumber, suffix);
      std::ofstream(path, std::ios::binary) << source.text;
    }
    paths[source.name] = path;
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
