#include "compiler/vectorize/block_widener.hpp"

#include "compiler/vectorize/hoist.hpp"
#include "compiler/vectorize/transfer.hpp"
#include "compiler/vectorize/widen.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace clarify::compiler {
namespace {

/// More work than this between two accesses is not worth building twice.
constexpr unsigned longestGap = 12;

/// The parts of a guard's condition other than Tests.
void addUntested(Value* allowed, Values& parts) {
  Value* a = nullptr;
  Value* b = nullptr;
  if (allowed && match(allowed, m_LogicalAnd(m_Value(a), m_Value(b)))) {
    addUntested(a, parts);
    addUntested(b, parts);
  } else if (allowed && primitiveOf(allowed) != Primitive::Test) {
    parts.push_back(allowed);
  }
}

} // namespace

BlockWidener::BlockWidener(GangBuilder& gang, const FlowGraph& graph) : gang_(gang) {
  for (BasicBlock* block : graph.blocks()) {
    for (AccessGroup& group : groupAccesses(*block, gang.kernel, gang.shapes)) {
      groups_.push_back(std::move(group));
      for (const AccessGroup::Member& member : groups_.back().members)
        groupOf_[member.access.instruction] = &groups_.back();
    }
    if (!gang.kernel.code.isDraft)
      planSpans(*block);
  }
}

SmallVector<Access> BlockWidener::accessesAt(Instruction& instruction) const {
  SmallVector<Access> accesses;
  if (const AccessGroup* group = groupOf_.lookup(&instruction)) {
    if (group->anchor() == &instruction)
      for (const AccessGroup::Member& member : group->members)
        accesses.push_back(member.access);
  } else if (const Access access = accessOf(instruction); access && isOrdinary(access)) {
    if (!gang_.shapes.of(*access.pointer).isUniform() || splitGuard(*access.pointer).allowed)
      accesses.push_back(access);
  }
  return accesses;
}

std::optional<Values> BlockWidener::conditionsOf(Instruction& instruction) const {
  if (primitiveOf(&instruction) == Primitive::Test)
    return Values{instruction.getOperand(1), instruction.getOperand(2)};
  const SmallVector<Access> accesses = accessesAt(instruction);
  if (accesses.empty())
    return std::nullopt;
  Values conditions = uncertainParts(gang_, transferOf(gang_, accesses.front(), groupOf_.lookup(&instruction)));
  for (const Access& access : accesses)
    addUntested(splitGuard(*access.pointer).allowed, conditions);
  return conditions;
}

void BlockWidener::planSpans(BasicBlock& block) {
  Instruction* first = nullptr;
  unsigned gap = 0;
  for (Instruction& instruction : block) {
    if (const std::optional<Values> conditions = conditionsOf(instruction)) {
      if (!first || !all_of(*conditions, [&](Value* value) { return hoist(value, first, gang_.shapes); }))
        first = &instruction;
      spanEnds_[first] = &instruction;
      gap = 0;
      continue;
    }
    const bool isFree = gang_.shapes.of(&instruction).hasBase() || groupOf_.contains(&instruction) ||
                        isa<ExtractElementInst, InsertElementInst, GetElementPtrInst>(instruction) ||
                        primitiveOf(&instruction) == Primitive::Guard;
    gap += !isFree;
    if (gap > longestGap || runsPerLane(instruction) || primitiveOf(&instruction) == Primitive::Barrier)
      first = nullptr;
  }
}

void BlockWidener::widen(BasicBlock& block, const Mask& mask) {
  for (Instruction* next = &*block.getFirstNonPHIIt(); !next->isTerminator(); next = next->getNextNode()) {
    const Instruction* last = spanEnds_.lookup(next);
    if (!last) {
      if (primitiveOf(next) == Primitive::Test)
        predictTest(gang_, cast<CallInst>(*next), mask);
      widenInstruction(*next, mask);
      continue;
    }
    Instructions span{next};
    while (next != last)
      span.push_back(next = next->getNextNode());
    widenSpan(span, mask);
  }
}

Value* BlockWidener::isFast(const Instructions& span, const Mask& mask) {
  SmallSetVector<Value*, 8> conditions;
  for (Instruction* instruction : span) {
    if (primitiveOf(instruction) == Primitive::Test)
      conditions.insert(predictTest(gang_, cast<CallInst>(*instruction), mask));
    const SmallVector<Access> accesses = accessesAt(*instruction);
    if (accesses.empty())
      continue;
    conditions.insert(gang_.all(mask));
    conditions.insert(
        isAsLikely(gang_, transferOf(gang_, accesses.front(), groupOf_.lookup(instruction)), gang_.fullMask()));
    for (const Access& access : accesses)
      if (Value* allowed = splitGuard(*access.pointer).allowed)
        conditions.insert(gang_.surelyHolds(allowed, mask));
  }
  Value* all = gang_.getTrue();
  for (Value* condition : conditions)
    all = all == gang_.getTrue() ? condition : gang_.CreateAnd(all, condition);
  return all;
}

BlockWidener::Instructions BlockWidener::resultsOf(const Instructions& span) const {
  SmallSetVector<Instruction*, 16> defined(span.begin(), span.end());
  for (Instruction* instruction : span)
    for (const Access& access : accessesAt(*instruction))
      defined.insert(access.instruction);
  // A later access reads the terms of its address and the parts of its guard directly, so any value may be wanted.
  Instructions results;
  for (Instruction* instruction : defined) {
    const AccessGroup* group = groupOf_.lookup(instruction);
    if (!instruction->use_empty() && primitiveOf(instruction) != Primitive::Guard &&
        (!group || is_contained(span, group->anchor())))
      results.push_back(instruction);
  }
  return results;
}

void BlockWidener::widenSpan(const Instructions& span, const Mask& mask) {
  const bool accesses = any_of(span, [&](Instruction* instruction) { return !accessesAt(*instruction).empty(); });
  const Instructions results = resultsOf(span);
  const auto build = [&](GangBuilder::Path path) {
    gang_.path = path;
    const Mask active = path == GangBuilder::Path::Fast && accesses ? gang_.fullMask() : mask;
    for (Instruction* instruction : span)
      widenInstruction(*instruction, active);
    gang_.path = GangBuilder::Path::General;
    Values values;
    for (Instruction* result : results) {
      values.append(gang_.wideOf(result).bases);
      values.append(gang_.wideOf(result).vectors);
    }
    return values;
  };
  const Values merged = gang_.choose(
      isFast(span, mask), mask.isFull() || !accesses ? GangBuilder::Odds::Certain : GangBuilder::Odds::Likely,
      [&] { return build(GangBuilder::Path::Fast); }, [&] { return build(GangBuilder::Path::General); });

  const auto* next = merged.begin();
  for (Instruction* result : results) {
    Wide wide = gang_.wideOf(result);
    for (Value*& value : concat<Value*>(wide.bases, wide.vectors))
      value = *next++;
    gang_.define(result, std::move(wide));
  }
}

void BlockWidener::widenInstruction(Instruction& instruction, const Mask& mask) {
  if (const AccessGroup* group = groupOf_.lookup(&instruction)) {
    if (group->anchor() == &instruction)
      widenAccessGroup(gang_, *group, mask);
  } else if (instruction.isAtomic()) {
    widenAtomic(gang_, instruction, mask);
  } else if (const Access access = accessOf(instruction)) {
    widenAccess(gang_, access, mask);
  } else if (primitiveOf(&instruction) != Primitive::None) {
    widenPrimitive(gang_, cast<CallInst>(instruction), mask);
  } else if (isa<IntrinsicInst>(instruction) && instruction.getType()->isVoidTy()) {
    // Only hints are left: assumptions, prefetches and the like.
  } else if (runsPerLane(instruction) || !widenComputation(gang_, instruction, mask)) {
    repeatPerLane(gang_, instruction, mask);
  }
}

} // namespace clarify::compiler
