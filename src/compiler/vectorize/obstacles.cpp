#include "compiler/vectorize/obstacles.hpp"

#include "compiler/analysis/loop_slices.hpp"
#include "compiler/kernel.hpp"
#include "compiler/primitives.hpp"

#include <llvm/IR/CycleInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace clarify::compiler {
namespace {

Instruction* findBarrierInIrreducibleLoop(Function& function) {
  CycleInfo cycles;
  cycles.compute(function);
  for (Instruction& instruction : instructions(function))
    if (primitiveOf(&instruction) == Primitive::Barrier)
      for (const Cycle* cycle = cycles.getCycle(instruction.getParent()); cycle; cycle = cycle->getParentCycle())
        if (!cycle->isReducible())
          return &instruction;
  return nullptr;
}

} // namespace

std::optional<Obstacle> findObstacle(Function& function) {
  if (const Instruction* barrier = findBarrierInIrreducibleLoop(function))
    return Obstacle{placeOf(barrier->getDebugLoc()), "this barrier is in a loop that a goto enters in the middle"};
  const LoopInfo loops{DominatorTree(function)};
  for (const Loop* loop : loops.getLoopsInPreorder())
    if (const Instruction* wait = findWait(*loop))
      return Obstacle{placeOf(wait->getDebugLoc()),
                      "a loop waits here for another work-item, which could not go on in lock-step"};
  return std::nullopt;
}

} // namespace clarify::compiler
