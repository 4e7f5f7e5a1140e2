#include "report/check_names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <stdexcept>

namespace clarify {
namespace {

struct Description {
  std::string_view name;
  std::string_view summary;
};

/// In the order of `Check`.
constexpr auto descriptions = std::to_array<Description>({
    {"out-of-bounds", "An access outside the buffer, array or image that its pointer came from"},
    {"misaligned-access", "An access through a pointer that is not aligned for its type"},
    {"access-mode", "A write to a read-only buffer, or a read of a write-only one"},
    {"data-race", "Unordered accesses of two work-items to the same bytes, one of them a write"},
    {"barrier-divergence", "A barrier or group function that only part of a work-group reaches"},
    {"uninitialized", "A value that nothing wrote deciding a branch, an address or a result"},
    {"undefined-arithmetic", "Signed overflow, division by zero, or a conversion that does not fit"},
    {"async-copy", "An asynchronous copy that is used before it is waited for"},
    {"aliasing", "A promise of restrict that the arguments break"},
    {"image-access", "An image function, sampler or coordinate that does not suit the image"},
    {"printf-format", "A format that does not match its arguments"},
    {"hang", "A work-item that waits for another which need never run"},
    {"non-finite", "The first operation that makes a NaN or an infinity"},
    {"api-error", "A failed call that the program does not handle"},
    {"host-pointer", "Memory lent with CL_MEM_USE_HOST_PTR that is used without a map, or freed"},
    {"host-memory", "A host array that is too small for the transfer, or already freed"},
    {"transfer-in-flight", "Host memory that is used before its non-blocking transfer has finished"},
    {"unordered-commands", "Commands on the same bytes with no event or barrier between them"},
    {"mapping", "A command on mapped memory, or a map that is used against its flags or after its end"},
    {"unwritten-read", "Reading back and using bytes that nothing wrote"},
    {"object-lifetime", "A handle that is released, junk or of the wrong type"},
    {"argument-mismatch", "A kernel argument of the right size but the wrong type"},
    {"deadlock", "A wait that nothing can end"},
    {"leak", "Objects that are never released"},
    {"wrong-result", "A driver gives a correct kernel an output that the specification does not allow"},
    {"wrong-transfer", "A driver moves other bytes than it should"},
    {"unstable-result", "A driver gives a correct kernel different outputs for the same inputs"},
    {"float-latitude", "A difference between devices that the specification allows"},
});
static_assert(descriptions.size() == static_cast<std::size_t>(Check::FloatLatitude) + 1);

constexpr auto everyCheck = [] {
  std::array<Check, descriptions.size()> checks{};
  for (std::size_t index = 0; index < checks.size(); ++index)
    checks[index] = static_cast<Check>(index);
  return checks;
}();

void applyItem(std::string_view item, CheckSet& checks) {
  bool remove = item.starts_with('-');
  if (remove || item.starts_with('+'))
    item.remove_prefix(1);
  if (item == "none") {
    checks = {};
    return;
  }
  bool known = false;
  for (Check check : everyCheck) {
    if (item != "all" && item != checkName(check))
      continue;
    known = true;
    remove ? checks.remove(check) : checks.add(check);
  }
  if (!checks.has(Check::NonFinite))
    checks.remove(Check::NonFiniteAnywhere);
  else if (item == checkName(Check::NonFinite))
    checks.add(Check::NonFiniteAnywhere);
  if (!known)
    throw std::invalid_argument(fmt::format("there is no check called `{}`; choose from all, none, {}", item,
                                            listChecks(availableChecks(), ", ")));
}

} // namespace

std::string_view checkName(Check check) { return descriptions.at(static_cast<std::size_t>(check)).name; }

std::string_view checkSummary(Check check) { return descriptions.at(static_cast<std::size_t>(check)).summary; }

std::span<const Check> allChecks() { return everyCheck; }

CheckSet availableChecks() {
  CheckSet checks;
  for (Check check : everyCheck)
    checks.add(check);
  return checks;
}

CheckSet parseChecks(std::string_view list) {
  constexpr std::string_view separators = ", ";
  std::size_t start = list.find_first_not_of(separators);
  if (start == std::string_view::npos)
    throw std::invalid_argument("the list of checks is empty; write `none` to turn them all off");
  CheckSet checks = list[start] == '+' || list[start] == '-' ? availableChecks() : CheckSet{};
  while (start != std::string_view::npos) {
    std::size_t end = std::min(list.find_first_of(separators, start), list.size());
    applyItem(list.substr(start, end - start), checks);
    start = list.find_first_not_of(separators, end);
  }
  return checks;
}

std::string listChecks(CheckSet checks, std::string_view separator) {
  std::string list;
  for (Check check : everyCheck)
    if (checks.has(check))
      list.append(list.empty() ? "" : separator).append(checkName(check));
  return list.empty() ? "none" : list;
}

} // namespace clarify
