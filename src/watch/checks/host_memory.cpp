#include "watch/checks/host_memory.hpp"

#include "watch/budget.hpp"
#include "watch/checks/mapping.hpp"
#include "watch/complaint.hpp"
#include "watch/host/address_space.hpp"
#include "watch/host/heap.hpp"
#include "watch/host/variables.hpp"

#include <fmt/core.h>

namespace clarify::watch::host_memory {
namespace {

[[clang::no_destroy]] Budget searches;

void reportOverrun(Call& call, const Region& bytes, const Variable& array, CallSite allocated = CallSite::Unknown) {
  std::uint64_t offset = bytes.start() - array.bytes.start();
  complain({.check = Check::HostMemory,
            .message = fmt::format("{} runs {} bytes past the end of {}", call.function(),
                                   bytes.end() - array.bytes.end(), array.description),
            .advice =
                "make the array as large as the transfer, or the transfer as small as the array; sizes and pitches "
                "are in bytes",
            .locations = {at("call", call.site(),
                             fmt::format("{} bytes{}, but there are {}", bytes.span(),
                                         offset != 0 ? fmt::format(" at offset {}", offset) : "", array.bytes.span())),
                          at("allocated", allocated)}});
}

void reportDead(Call& call, const char* why, const heap::Block& block = {}) {
  complain({.check = Check::HostMemory,
            .message = fmt::format("{} is given host memory that {}", call.function(), why),
            .advice = "pass a pointer to an array that lives until the transfer has finished",
            .locations = {at("call", call.site()), at("freed", block.freed), at("allocated", block.allocated)}});
}

/// False if it has reported a fault.
bool liesInLiveArray(Call& call, const Region& bytes) {
  std::optional<Variable> array;
  CallSite allocated = CallSite::Unknown;
  if (isOnThisStack(bytes.start())) {
    if (isOutOfScope(bytes.start()))
      return reportDead(call, "belonged to a function that has returned"), false;
    array = stackVariableAt(bytes.start());
  } else if (std::shared_ptr<Storage> block = svmBlockAt(bytes.start())) {
    array = {block->name(), {block->svmAddress, block->sizeBytes}};
    allocated = block->created;
  } else if (mapping::holds(bytes.start())) {
    // It is the driver's memory, of which the heap's history knows nothing.
  } else if (isStatic(bytes.start())) {
    array = staticVariableAt(bytes.start(), searches.spend(call.site()));
  } else if (std::optional<heap::Block> freed = heap::freedBlockAt(bytes.start(), searches.spend(call.site()))) {
    return reportDead(call, "has been freed", *freed), false;
  } else if (std::optional<heap::Block> overrun = heap::overrunBlock(bytes)) {
    array = {"a heap array", overrun->bytes};
    allocated = overrun->allocated;
  }
  if (array && bytes.end() > array->bytes.end())
    return reportOverrun(call, bytes, *array, allocated), false;
  // The gaps of a rectangle need not exist.
  if (!array && bytes.rowCount() == 1 && !exists(bytes))
    return reportDead(call, "does not exist, or not to its end"), false;
  return true;
}

} // namespace

bool isSafeToUse(Call& call, const Region& bytes, bool willBeWritten) {
  if (bytes.empty() || !isOn(Check::HostMemory) || heap::surelyHolds(bytes) || liesInLiveArray(call, bytes))
    return true;
  return !willBeWritten && exists(bytes);
}

void vet(Command& command) {
  if (!isSafeToUse(command.call, command.hostSource, false) || !isSafeToUse(command.call, command.hostTarget, true))
    throw Refusal{CL_INVALID_VALUE};
}

} // namespace clarify::watch::host_memory
