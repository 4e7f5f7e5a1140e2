#include "compiler/checks/concurrency/synchronization.hpp"

#include "compiler/checks/concurrency/frame.hpp"
#include "compiler/checks/concurrency/shared_accesses.hpp"
#include "compiler/library/library.hpp"
#include "compiler/primitives.hpp"

#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace clarify::compiler {
namespace {

using Kind = Synchronization::Kind;

struct Event {
  Instruction* before;
  Value* address;
  Synchronization what;
};

AtomicOrdering orderOf(const Instruction& instruction) {
  if (const auto* load = dyn_cast<LoadInst>(&instruction))
    return load->getOrdering();
  if (const auto* store = dyn_cast<StoreInst>(&instruction))
    return store->getOrdering();
  if (const auto* update = dyn_cast<AtomicRMWInst>(&instruction))
    return update->getOrdering();
  if (const auto* exchange = dyn_cast<AtomicCmpXchgInst>(&instruction))
    return exchange->getMergedOrdering();
  return cast<FenceInst>(instruction).getOrdering();
}

bool isLegacyFence(const Instruction& instruction) { return instruction.hasMetadata(legacyFenceMetadata); }

Synchronization fence(unsigned flags, Scope scope, bool acquires, bool releases) {
  return {.kind = Kind::Fence,
          .scope = scope,
          .acquires = acquires,
          .releases = releases,
          .ordersLocal = (flags & LocalFence) != 0,
          .ordersGlobal = (flags & (GlobalFence | ImageFence)) != 0};
}

std::vector<Event> findEvents(Function& function, ArrayRef<BarrierMark> barriers) {
  const bool isLegacy = any_of(instructions(function), isLegacyFence);
  std::vector<Event> events;
  for (Instruction& instruction : instructions(function)) {
    if (!instruction.isAtomic() || instruction.hasMetadata(LLVMContext::MD_nosanitize))
      continue;
    const bool acquires = isAcquireOrStronger(orderOf(instruction));
    const bool releases = isReleaseOrStronger(orderOf(instruction));
    const Scope scope = isLegacyFence(instruction) ? Scope::Device : scopeOf(instruction);
    if (const MDNode* flags = instruction.getMetadata(fenceFlagsMetadata)) {
      const unsigned spaces = mdconst::extract<ConstantInt>(flags->getOperand(0))->getZExtValue();
      events.push_back({&instruction, nullptr, fence(spaces, scope, acquires, releases)});
    } else if (const Access access = accessOf(instruction)) {
      Value* address = splitGuard(*access.pointer).address;
      const bool local = isInLocalSpace(address->stripPointerCasts());
      if (access.writes)
        events.push_back({&instruction,
                          address,
                          {.kind = Kind::Write, .scope = scope, .releases = releases, .inLocalMemory = local}});
      // A work-item that ignores what it read cannot know whom it follows.
      if (!instruction.use_empty())
        events.push_back(
            {instruction.getNextNode(),
             address,
             {.kind = Kind::Read, .scope = scope, .acquires = acquires || isLegacy, .inLocalMemory = local}});
    }
  }
  for (const BarrierMark& barrier : barriers)
    if (barrier.deviceScope && barrier.flags != 0) {
      Instruction* wait = barrier.place;
      while (primitiveOf(wait) != Primitive::Barrier)
        wait = wait->getPrevNode();
      events.push_back({wait, nullptr, fence(barrier.flags, Scope::Device, true, false)});
      events.push_back({barrier.place->getNextNode(), nullptr, fence(barrier.flags, Scope::Device, false, true)});
    }
  return events;
}

} // namespace

void logSynchronization(Kernel& kernel, Clock& clock, ArrayRef<BarrierMark> barriers) {
  std::vector<Event> events = findEvents(*kernel.function, barriers);
  const auto hasAny = [&](Kind kind, bool Synchronization::* role) {
    return any_of(events, [&](const Event& event) { return event.what.kind == kind && event.what.*role; });
  };
  const bool fenceAcquires = hasAny(Kind::Fence, &Synchronization::acquires);
  const bool fenceReleases = hasAny(Kind::Fence, &Synchronization::releases);
  erase_if(events, [&](const Event& event) {
    return (event.what.kind == Kind::Read && !event.what.acquires && !fenceAcquires) ||
           (event.what.kind == Kind::Write && !event.what.releases && !fenceReleases);
  });
  for (const Kind kind : {Kind::Read, Kind::Write})
    if (none_of(events, [&](const Event& event) { return event.what.kind == kind; }))
      return;

  kernel.code.concurrency.synchronizes = true;
  for (const Event& event : events) {
    IRBuilder<> builder(event.before);
    callRuntime(builder, offsetof(ConcurrencyFrame, synchronize),
                {builder.getInt64(std::bit_cast<std::uint64_t>(event.what)),
                 event.address ? event.address : builder.getInt64(0), clock.stamp(builder),
                 clock.fenced(builder, GlobalFence)});
    if (event.what.releases)
      clock.tick(builder);
  }
}

} // namespace clarify::compiler
