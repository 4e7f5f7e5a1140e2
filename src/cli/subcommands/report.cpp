#include "cli/run.hpp"
#include "cli/subcommand.hpp"
#include "report/json_format.hpp"

#include <fmt/core.h>

#include <fstream>

namespace clarify::cli {
namespace {

report::Report readReport(const std::string& path) {
  try {
    std::ifstream file(path, std::ios::binary);
    if (file.peek(); file.fail())
      throw std::system_error(errno, std::generic_category());
    return report::parseJson(file);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format("cannot read the report {}: {}", path, error.what()));
  }
}

int mergeReports(const Invocation& invocation) {
  std::vector<report::Report> parts;
  parts.reserve(invocation.operands.size());
  for (const std::string& path : invocation.operands)
    parts.push_back(readReport(path));
  return Run(invocation.settings).close(0, [&](report::Report& whole) { whole = report::combine(std::move(parts)); });
}

const Registration registration({
    .name = "report",
    .operands = Operands::Files,
    .operandName = "REPORT.json",
    .summary = "Merge and convert the reports of earlier runs",
    .description = "Merges JSON reports, such as those of MPI ranks or of shards, and prints the findings with one "
                   "verdict. Each --report writes the result, in the format that its name gives.\n"
                   "The exit status is that of a run with these findings: 66 for an error.",
    .runOptions = {report::OptionGroup::Reporting},
    .examples = {"clarify report run.rank*.json --report run.html",
                 "clarify report run.json --gen-suppressions clarify.supp"},
    .run = mergeReports,
});

} // namespace
} // namespace clarify::cli
