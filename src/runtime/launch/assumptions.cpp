#include "runtime/launch/assumptions.hpp"

#include "runtime/concurrency/claims.hpp"
#include "runtime/launch/value_checks.hpp"

#include <cstring>

namespace clarify::runtime {
namespace {

bool supplyValues(const Launch& launch, std::span<const std::uint32_t> wanted, compiler::Specialization& facts) {
  bool supplied = false;
  for (const std::uint32_t index : wanted) {
    const std::string& bytes = std::get<ValueArgument>(launch.arguments[index]).bytes;
    std::uint64_t value = 0;
    std::memcpy(&value, bytes.data(), bytes.size());
    if (value > limits::localMemoryBytes)
      continue;
    facts.parameters[index].value = value;
    supplied = facts.parameters[index].known = true;
  }
  return supplied;
}

} // namespace

bool amendFacts(const Launch& launch, const compiler::KernelCode& code, compiler::Specialization& facts) {
  if (facts.suppliesValues && supplyValues(launch, code.concurrency.wantedValues, facts)) {
    facts.refutedClaims = 0;
    return true;
  }
  const bool leavesRanges = !isWithinRanges(launch, code.ranges);
  const std::uint64_t refuted = refuteClaims(launch, code) & ~facts.refutedClaims;
  facts.withinRanges &= !leavesRanges;
  facts.refutedClaims |= refuted;
  return leavesRanges || refuted != 0;
}

} // namespace clarify::runtime
