#include "compiler/vectorize/steer_unrolling.hpp"

#include "compiler/analysis/pointer_origins.hpp"
#include "compiler/checks/concurrency/touch.hpp"
#include "compiler/primitives.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>

using namespace llvm;

namespace clarify::compiler {
namespace {

constexpr std::uint64_t mostUnrolledInstructions = 1200;
constexpr std::uint64_t mostPromotedBytes = 512;

void setProperty(Loop& loop, StringRef name) {
  LLVMContext& context = loop.getHeader()->getContext();
  MDNode* id = MDNode::getDistinct(context, {nullptr, MDNode::get(context, MDString::get(context, name))});
  id->replaceOperandWith(0, id);
  loop.setLoopID(id);
}

/// Whether unrolling `loop` is a step towards a constant address in a small private variable.
bool indexesPrivateArray(Instruction& instruction, Loop& loop, PointerOrigins& origins) {
  const Access access = accessOf(instruction);
  auto* variable = access ? dyn_cast_or_null<AllocaInst>(origins.onlyRoot(*access.pointer)) : nullptr;
  if (!variable || *variable->getAllocationSize(variable->getDataLayout()) > mostPromotedBytes)
    return false;

  bool followsLoop = false;
  SmallPtrSet<Value*, 16> seen;
  for (SmallVector<Value*> pending{splitGuard(*access.pointer).address}; !pending.empty();) {
    auto* step = dyn_cast<Instruction>(pending.pop_back_val());
    if (!step || step == variable || !seen.insert(step).second)
      continue;
    if (auto* load = dyn_cast<LoadInst>(step)) {
      auto* table = dyn_cast_or_null<GlobalVariable>(origins.onlyRoot(load->getPointerOperand()));
      if (!table || !table->isConstant())
        return false;
      pending.push_back(splitGuard(load->getPointerOperand()).address);
      continue;
    }
    if (primitiveOf(step) != Primitive::None)
      return false;
    followsLoop |= isa<PHINode>(step) && step->getParent() == loop.getHeader();
    append_range(pending, step->operands());
  }
  return followsLoop;
}

} // namespace

bool steerUnrolling(const PassRunner::Analyses& analyses) {
  PointerOrigins origins;
  DenseMap<Loop*, std::uint64_t> growth; // The instructions that unrolling adds inside each loop.
  bool asked = false;
  const SmallVector<Loop*> loops = analyses.loops.getLoopsInPreorder();
  for (Loop* loop : reverse(loops)) {
    std::uint64_t size = growth[loop];
    bool isCostly = false;
    bool helps = false;
    const unsigned trips = analyses.evolution.getSmallConstantTripCount(loop);
    for (BasicBlock* block : loop->blocks())
      for (Instruction& instruction : *block) {
        const Primitive primitive = primitiveOf(&instruction);
        size += primitive == Primitive::None && !isa<GetElementPtrInst, PHINode, CastInst>(instruction);
        isCostly |= primitive == Primitive::Barrier || isTouch(instruction);
        helps = helps || (trips > 0 && indexesPrivateArray(instruction, *loop, origins));
      }

    std::uint64_t added = growth[loop];
    if (isCostly) {
      setProperty(*loop, "llvm.loop.unroll.disable");
    } else if (helps && size * trips <= mostUnrolledInstructions) {
      setProperty(*loop, "llvm.loop.unroll.full");
      added += size * (trips - 1);
      asked = true;
    }
    growth[loop->getParentLoop()] += added;
  }
  return asked;
}

} // namespace clarify::compiler
