#include "runtime/launch/findings.hpp"
#include "runtime/printf_format.hpp"

namespace clarify::runtime {

std::optional<report::Finding> describePrintf(const FaultContext& context, const compiler::Site& site,
                                              const SiteFailures& failures) {
  constexpr std::size_t widestArgumentBytes = 128;
  const std::string& layout = site.operandType;
  const std::vector<std::byte> zeros(std::ranges::count(layout, ' ') * widestArgumentBytes);
  std::string output;
  std::string mismatch;
  const int result = formatPrintf(output, site.operation.c_str(), zeros.data(), layout.c_str(), &mismatch);
  if (mismatch.empty())
    return std::nullopt;

  report::Finding finding = context.finding(Check::PrintfFormat, site, failures, "call");
  finding.message = "the format of printf does not match its arguments";
  finding.locations.front().label = mismatch;
  finding.advice =
      "use %d or %u for int, %ld or %lu for long and size_t, %f for float, and for example %v4hlf for float4";
  // Only a size is wrong, which many devices get over.
  if (result == 0)
    finding.severity = report::Severity::Warning;
  return finding;
}

} // namespace clarify::runtime
