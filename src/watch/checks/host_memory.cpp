#include "watch/checks/host_memory.hpp"

#include "watch/budget.hpp"
#include "watch/checks/mapping.hpp"
#include "watch/complaint.hpp"
#include "watch/host/address_space.hpp"
#include "watch/host/heap.hpp"
#include "watch/host/variables.hpp"

#include <fmt/core.h>

#include <cstring>

namespace clarify::watch::host_memory {
namespace {

[[clang::no_destroy]] Budget searches;
[[clang::no_destroy]] Budget values;

constexpr const char* sizeAdvice =
    "make the array as large as the transfer, or the transfer as small as the array; sizes and pitches are in bytes";

void reportOverrun(Call& call, const Region& bytes, const Variable& array, CallSite allocated,
                   const char* advice = sizeAdvice) {
  std::uint64_t offset = bytes.start() - array.bytes.start();
  complain({.check = Check::HostMemory,
            .message = fmt::format("{} runs {} bytes past the end of {}", call.function(),
                                   bytes.end() - array.bytes.end(), array.description),
            .advice = advice,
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
    array = mapping::bufferMappingAt(bytes.start(), allocated);
  } else if (std::optional<FreedSvmBlock> gone = freedSvmBlockAt(bytes.start());
             gone && call.function().starts_with("clEnqueueSVM") && heap::isVacant(bytes.start())) {
    return reportDead(call, "has been freed", {gone->bytes, gone->created, gone->freed}), false;
  } else if (isStatic(bytes.start())) {
    array = staticVariableAt(bytes.start(), searches.spend(call.site()));
  } else if (std::optional<heap::Block> freed = heap::freedBlockAt(bytes.start(), searches.spend(call.site()));
             freed && !mapping::hasHeld(bytes.start())) {
    return reportDead(call, "has been freed", *freed), false;
  } else if (std::optional<heap::Block> overrun = heap::overrunBlock(bytes)) {
    array = {"a heap array", overrun->bytes};
    allocated = overrun->allocated;
  } else if (std::optional<heap::Block> passed = heap::blockEndingAt(bytes.start())) {
    array = {"a heap array", passed->bytes};
    allocated = passed->allocated;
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

bool vetAddress(Call& call, const void* value, std::size_t sizeBytes) {
  constexpr std::uint64_t lowestAddress = 1 << 16;
  const Region bytes = Region(0, sizeBytes).from(value);
  if (!isOn(Check::HostMemory) || (bytes.start() >= lowestAddress && !values.spend(call.site())))
    return false;
  if (addressOf(value) >= Region::everything().end() || !exists(bytes)) {
    complain(
        {.check = Check::HostMemory,
         .message = fmt::format("{} is given {:#x} as the address of the value", call.function(), addressOf(value)),
         .advice = "pass the address of a variable that holds the value, not the value itself",
         .locations = {at("call", call.site())}});
    throw Refusal{CL_INVALID_ARG_VALUE};
  }
  return true;
}

ScalarVariable vetValue(Call& call, const void* value, std::size_t sizeBytes, std::size_t declaredBytes) {
  // The driver refuses a wrong size.
  if (!vetAddress(call, value, std::min(sizeBytes, declaredBytes)) || sizeBytes != declaredBytes)
    return {};
  const Region bytes = Region(0, sizeBytes).from(value);
  std::optional<Variable> local = isOnThisStack(bytes.start()) ? stackVariableAt(bytes.start()) : std::nullopt;
  if (!local || local->type == Variable::Type::Unknown)
    return {};
  if (bytes.end() > local->bytes.end()) {
    reportOverrun(call, bytes, *local, CallSite::Unknown, "give the variable the type of the kernel's parameter");
    return {};
  }
  ScalarVariable scalar{local->type, local->bytes.span()};
  if (local->bytes.start() != bytes.start() || scalar.sizeBytes > sizeof scalar.bits)
    return {};
  std::memcpy(&scalar.bits, bytesAt(bytes.start()), scalar.sizeBytes);
  return scalar;
}

void vet(Command& command) {
  if (!isSafeToUse(command.call, command.hostSource, false) || !isSafeToUse(command.call, command.hostTarget, true))
    throw Refusal{CL_INVALID_VALUE};
}

} // namespace clarify::watch::host_memory
