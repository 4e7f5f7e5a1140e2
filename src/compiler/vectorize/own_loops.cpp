#include "compiler/vectorize/own_loops.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;

namespace clarify::compiler {
namespace {

bool hasNarrowCounter(const Loop& loop, ScalarEvolution& evolution) {
  const auto isNarrow = [&](const SCEV* part) {
    return isa<SCEVAddRecExpr>(part) && evolution.getTypeSizeInBits(part->getType()) < 32;
  };
  for (BasicBlock* block : loop.blocks())
    for (Instruction& instruction : *block)
      if (evolution.isSCEVable(instruction.getType()) && SCEVExprContains(evolution.getSCEV(&instruction), isNarrow))
        return true;
  return false;
}

} // namespace

void vectorizeOwnLoops(Function& function, PassRunner& passes) {
  passes.run(function, "instcombine<no-verify-fixpoint>,simplifycfg,loop(loop-rotate,indvars)");
  const PassRunner::Analyses analyses = passes.analyze(function);
  for (Loop* loop : analyses.loops.getLoopsInPreorder())
    if (loop->isInnermost() && hasNarrowCounter(*loop, analyses.evolution))
      addStringMetadataToLoop(loop, "llvm.loop.isvectorized", 1);
  passes.run(function, "loop-vectorize");
}

} // namespace clarify::compiler
