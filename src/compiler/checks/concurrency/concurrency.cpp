#include "compiler/checks/concurrency/concurrency.hpp"

#include "compiler/checks/concurrency/async_copies.hpp"
#include "compiler/checks/concurrency/endless_counters.hpp"
#include "compiler/checks/concurrency/endless_loops.hpp"
#include "compiler/checks/concurrency/races.hpp"
#include "compiler/checks/concurrency/waits.hpp"

using namespace llvm;

namespace clarify::compiler {

bool checksConcurrency(const Kernel& kernel) {
  return kernel.checks(Check::DataRace) || kernel.checks(Check::Hang) || kernel.checks(Check::AsyncCopy);
}

void prepareConcurrencyChecks(Kernel& kernel) {
  if (checksConcurrency(kernel))
    markBarriers(*kernel.function);
  else
    removeCopyMarks(*kernel.function);
}

void insertConcurrencyChecks(Kernel& kernel) {
  Function& function = *kernel.function;
  const SmallVector<BarrierMark> barriers = findBarrierMarks(function);
  std::vector<SharedAccess> accesses = findSharedAccesses(kernel);
  markCopyAccesses(function, accesses);

  Clock clock(kernel, barriers);
  if (kernel.checks(Check::DataRace))
    touchSharedAccesses(kernel, clock, barriers, accesses);
  if (kernel.checks(Check::Hang)) {
    watchWaits(kernel, clock);
    watchEndlessLoops(kernel, clock);
    watchEndlessCounters(kernel, clock);
  }
  if (kernel.checks(Check::AsyncCopy))
    watchAsyncCopies(kernel, clock, accesses);

  removeCopyMarks(function);
  for (const BarrierMark& barrier : barriers)
    barrier.place->eraseFromParent();
}

} // namespace clarify::compiler
