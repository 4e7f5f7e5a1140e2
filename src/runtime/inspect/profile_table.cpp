#include "runtime/inspect/profile_table.hpp"

#include "report/reporter.hpp"
#include "report/text_format.hpp"
#include "support/volume.hpp"

#include <fmt/core.h>

#include <unistd.h>

#include <mutex>
#include <utility>

namespace clarify::runtime {
namespace {

using compiler::Amounts;
using compiler::measureCount;

constexpr std::array<std::string_view, measureCount> headings{
    "float", "integer", "built-in", "global-read", "global-write", "local-read", "local-write", "atomic", "barrier"};
constexpr std::size_t mostTextBytes = 100;

struct KernelProfile {
  struct Line {
    report::Location place;
    Amounts amounts{};
  };

  std::uint64_t launches = 0;
  std::uint64_t workItems = 0;
  std::map<compiler::LineCosts::key_type, Line> lines;
};

struct Profile {
  std::mutex mutex;
  pid_t owner = getpid(); ///< A forked child does not print its parent's counts again.
  std::map<std::pair<unsigned, std::string>, KernelProfile> kernels; ///< By program and name.
};

Profile& profile() {
  static Profile all;
  return all;
}

std::string formatKernel(const std::string& name, const KernelProfile& kernel) {
  Amounts total{};
  for (const auto& [key, line] : kernel.lines)
    std::ranges::transform(total, line.amounts, total.begin(), std::plus());
  // A measure that is 0 on every line gets no column.
  const auto columns = [&](const auto& cell) {
    std::string text;
    for (std::size_t i = 0; i < measureCount; ++i)
      if (total[i] != 0)
        text += fmt::format("{:>{}}", cell(i), 2 + std::max(headings[i].size(), fmt::formatted_size("{}", total[i])));
    return text;
  };
  const auto numbers = [&](const Amounts& amounts) {
    return columns([&](std::size_t i) { return amounts[i] != 0 ? std::to_string(amounts[i]) : "."; });
  };

  std::string text = fmt::format("profile: kernel `{}`, {} {} of {} work-items in all\n", report::printable(name),
                                 kernel.launches, kernel.launches == 1 ? "launch" : "launches", kernel.workItems);
  text += columns([](std::size_t i) { return headings[i]; }) + '\n';
  std::string file;
  for (const auto& [key, line] : kernel.lines) {
    if (std::exchange(file, line.place.file) != line.place.file)
      text += fmt::format("{}  --> {}\n", columns([](std::size_t) { return ""; }), report::printable(file));
    text += fmt::format("{} {:>5} | {}\n", numbers(line.amounts), line.place.line,
                        report::printable(line.place.text.substr(0, mostTextBytes)));
  }
  return text + numbers(total) + " total\n\n";
}

[[gnu::destructor(report::closingPriority + 1)]] void printProfile() {
  const std::scoped_lock lock(profile().mutex);
  std::string text;
  for (const auto& [key, kernel] : profile().kernels)
    text += formatKernel(key.second, kernel);
  if (profile().owner == getpid())
    report::printToStderr(text);
}

} // namespace

void addToProfile(const FaultContext& context, const compiler::LineCosts& costs, bool isNewLaunch) {
  const std::scoped_lock lock(profile().mutex);
  KernelProfile& kernel = profile().kernels[{context.programNumber, context.kernel().name}];
  if (isNewLaunch) {
    const Size3& global = context.dispatch.launch.range.global;
    ++kernel.launches;
    kernel.workItems += volume(global);
  }
  for (const auto& [key, amounts] : costs) {
    const auto [entry, isNew] = kernel.lines.try_emplace(key);
    if (isNew)
      entry->second.place = context.locate({key.first, key.second}, "");
    std::ranges::transform(entry->second.amounts, amounts, entry->second.amounts.begin(), std::plus());
  }
}

} // namespace clarify::runtime
