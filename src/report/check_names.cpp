#include "report/check_names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <stdexcept>

namespace clarify {
namespace {

/// In the order of `Check`.
constexpr auto names = std::to_array<std::string_view>({
    "out-of-bounds",
    "misaligned-access",
    "access-mode",
    "data-race",
    "barrier-divergence",
    "uninitialized",
    "undefined-arithmetic",
    "async-copy",
    "aliasing",
    "image-access",
    "printf-format",
    "hang",
    "non-finite",
    "api-error",
    "host-pointer",
    "host-memory",
    "transfer-in-flight",
    "unordered-commands",
    "mapping",
    "unwritten-read",
    "object-lifetime",
    "argument-mismatch",
    "deadlock",
    "leak",
    "wrong-result",
    "wrong-transfer",
    "unstable-result",
    "float-latitude",
});
static_assert(names.size() == static_cast<std::size_t>(Check::FloatLatitude) + 1);

constexpr CheckSet available = {
    // Kernel checks
    Check::OutOfBounds,
    Check::MisalignedAccess,
    Check::AccessMode,
    Check::DataRace,
    Check::BarrierDivergence,
    Check::Uninitialized,
    Check::UndefinedArithmetic,
    Check::AsyncCopy,
    Check::Aliasing,
    Check::ImageAccess,
    Check::PrintfFormat,
    Check::Hang,
    Check::NonFinite,
    // Host checks
    Check::ApiError,
    Check::HostPointer,
    Check::HostMemory,
    Check::TransferInFlight,
    Check::UnorderedCommands,
    Check::Mapping,
    Check::UnwrittenRead,
    Check::ObjectLifetime,
    Check::ArgumentMismatch,
    Check::Deadlock,
    Check::Leak,
    // Checks of a driver
    Check::WrongResult,
    Check::WrongTransfer,
    Check::UnstableResult,
    Check::FloatLatitude,
};

void applyItem(std::string_view item, CheckSet& checks) {
  bool remove = item.starts_with('-');
  if (remove || item.starts_with('+'))
    item.remove_prefix(1);
  if (item == "none") {
    checks = {};
    return;
  }
  bool known = false;
  for (std::size_t index = 0; index < names.size(); ++index) {
    auto check = static_cast<Check>(index);
    if (!available.has(check) || (item != "all" && item != names[index]))
      continue;
    known = true;
    remove ? checks.remove(check) : checks.add(check);
  }
  if (!checks.has(Check::NonFinite))
    checks.remove(Check::NonFiniteAnywhere);
  else if (item == checkName(Check::NonFinite))
    checks.add(Check::NonFiniteAnywhere);
  if (!known)
    throw std::invalid_argument(
        fmt::format("there is no check called `{}`; choose from all, none, {}", item, listChecks(available, ", ")));
}

} // namespace

std::string_view checkName(Check check) { return names.at(static_cast<std::size_t>(check)); }

CheckSet availableChecks() { return available; }

CheckSet parseChecks(std::string_view list) {
  constexpr std::string_view separators = ", ";
  std::size_t start = list.find_first_not_of(separators);
  if (start == std::string_view::npos)
    throw std::invalid_argument("the list of checks is empty; write `none` to turn them all off");
  CheckSet checks = list[start] == '+' || list[start] == '-' ? available : CheckSet{};
  while (start != std::string_view::npos) {
    std::size_t end = std::min(list.find_first_of(separators, start), list.size());
    applyItem(list.substr(start, end - start), checks);
    start = list.find_first_not_of(separators, end);
  }
  return checks;
}

std::string listChecks(CheckSet checks, std::string_view separator) {
  std::string list;
  for (std::size_t index = 0; index < names.size(); ++index)
    if (checks.has(static_cast<Check>(index)))
      list.append(list.empty() ? "" : separator).append(names[index]);
  return list.empty() ? "none" : list;
}

} // namespace clarify
