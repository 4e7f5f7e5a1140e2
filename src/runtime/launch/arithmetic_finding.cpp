#include "runtime/launch/findings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>

namespace clarify::runtime {
namespace {

using compiler::Site;

unsigned bitsOf(std::string_view type) {
  if (type.ends_with("char"))
    return 8;
  if (type.ends_with("short") || type == "half")
    return 16;
  return type.ends_with("int") || type == "float" ? 32 : 64;
}

std::string formatValue(std::uint64_t bits, std::string_view type) {
  if (type == "half")
    return fmt::format("{}", static_cast<float>(std::bit_cast<_Float16>(static_cast<std::uint16_t>(bits))));
  if (type == "float")
    return fmt::format("{}", std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
  if (type == "double")
    return fmt::format("{}", std::bit_cast<double>(bits));
  const unsigned spare = 64 - bitsOf(type);
  return type.starts_with('u') ? fmt::format("{}", bits << spare >> spare)
                               : fmt::format("{}", static_cast<std::int64_t>(bits << spare) >> spare);
}

/// As compiler::failWhere has recorded them.
std::vector<std::string> operandsOf(const Site& site, std::uint32_t index, const Faults& faults) {
  const unsigned perDetail = bitsOf(site.operandType) <= 32 ? 2 : 1;
  std::vector<std::string> operands;
  for (unsigned i = 0; i < site.length; ++i) {
    const auto failures = faults.tests.find(index + i / perDetail);
    operands.push_back(failures == faults.tests.end()
                           ? "?"
                           : formatValue(failures->second.detail >> i % perDetail * 32, site.operandType));
  }
  return operands;
}

struct Wording {
  std::string message;
  std::string label;
  std::string advice;
};

Wording wordOverflow(const Site& site, const std::vector<std::string>& operands) {
  return {fmt::format("signed overflow in `{}`", site.operandType),
          fmt::format("{} {} {} does not fit", operands[0], site.operation, operands[1]),
          fmt::format("if it is meant to wrap around, compute in `u{}`{}", site.operandType,
                      site.operandType == "long" ? "" : "; if not, widen an operand first")};
}

Wording wordDomain(const Site& site, const std::vector<std::string>& operands) {
  if (site.operation.ends_with("24"))
    return {fmt::format("a factor of `{}` does not fit in 24 bits", site.operation),
            fmt::format("the factors are {} and {}", operands[0], operands[1]),
            "devices differ in what they do with the upper bits: use `*`"};
  return {fmt::format("the limits of `{}` are not in order", site.operation),
          fmt::format("the lower is {} and the upper is {}", operands[0], operands[1]),
          site.operation == "clamp" ? "the order is clamp(value, minimum, maximum), and the range must not be empty"
                                    : "the order is smoothstep(lower, upper, value), with lower < upper"};
}

Wording wordNonFinite(const Site& site, const std::vector<std::string>& operands) {
  std::string expression = fmt::format("{}({})", site.operation, fmt::join(operands, ", "));
  if (site.operation == "*+")
    expression = fmt::format("{} * {} + {}", operands[0], operands[1], operands[2]);
  else if (site.operation.size() == 1)
    expression = fmt::format("{} {} {}", operands[0], site.operation, operands[1]);
  return {
      "finite operands give NaN or an infinity",
      fmt::format("{} is not finite", operands.empty() ? "the result of " + site.operation : expression),
      "guard or rescale the operands; -cl-finite-math-only and -cl-fast-relaxed-math promise that this never happens"};
}

Wording word(const Site& site, const std::vector<std::string>& operands) {
  switch (site.kind) {
  case Site::Kind::Division:
    if (operands[1] != "0")
      return wordOverflow(site, operands);
    return {"integer division by zero", fmt::format("{} {} 0", operands[0], site.operation), "test the divisor first"};
  case Site::Kind::Conversion:
    return {
        fmt::format("conversion of a `{}` that `{}` cannot hold", site.operandType, site.operation),
        fmt::format("the value is {}", operands[0]),
        fmt::format("devices give different results: use convert_{}_sat, or clamp the value first", site.operation)};
  case Site::Kind::Domain: return wordDomain(site, operands);
  case Site::Kind::NonFinite: return wordNonFinite(site, operands);
  default: return wordOverflow(site, operands);
  }
}

} // namespace

report::Finding describeArithmetic(const FaultContext& context, std::uint32_t index, const Faults& faults) {
  const Site& site = context.site(index);
  const bool isNonFinite = site.kind == Site::Kind::NonFinite;
  report::Finding finding = context.finding(isNonFinite ? Check::NonFinite : Check::UndefinedArithmetic, site,
                                            faults.tests.at(index), "operation");
  if (isNonFinite || site.kind == Site::Kind::SignedOverflow)
    finding.severity = report::Severity::Warning;
  Wording wording = word(site, operandsOf(site, index, faults));
  finding.message = std::move(wording.message);
  finding.locations.front().label = std::move(wording.label);
  finding.advice = std::move(wording.advice);
  return finding;
}

} // namespace clarify::runtime
