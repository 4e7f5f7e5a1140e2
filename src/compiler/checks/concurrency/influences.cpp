#include "compiler/checks/concurrency/influences.hpp"

#include "compiler/checks/concurrency/shared_accesses.hpp"
#include "compiler/primitives.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace clarify::compiler {

Influences::Influences(Kernel& kernel, MemoryObjects& objects) : kernel_(kernel), objects_(objects) {
  const ReversePostOrderTraversal<Function*> blocks(kernel.function);
  while (std::exchange(changed_, false))
    for (BasicBlock* block : blocks)
      for (Instruction& instruction : *block)
        visit(instruction);
  findAccessesAfterMeetings();
}

MemorySet Influences::setOf(Value* root) {
  if (!objects_.isKnown(root))
    return allMemories;
  std::vector<std::uint32_t>& memories = kernel_.code.concurrency.memories;
  const unsigned object = objects_.indexOf(root);
  if (!is_contained(memories, object))
    memories.push_back(object);
  return memoryAt(find(memories, object) - memories.begin());
}

void Influences::add(MemorySet& set, MemorySet more) {
  changed_ |= (more & ~set) != 0;
  set |= more;
}

MemorySet Influences::read(Value* pointer) {
  MemorySet sources = anywhere_ | on(pointer);
  for (Value* root : origins_.roots(pointer))
    sources |= setOf(root) | contents_.lookup(poolOf(kernel_, root));
  kernel_.code.concurrency.decidingMemories |= on(pointer);
  return sources;
}

void Influences::write(Value* pointer, MemorySet sources) {
  sources |= on(pointer);
  for (Value* root : origins_.roots(pointer))
    objects_.isKnown(root) ? add(contents_[poolOf(kernel_, root)], sources | setOf(root)) : add(anywhere_, sources);
  kernel_.code.concurrency.decidingMemories |= on(pointer);
}

void Influences::visit(Instruction& instruction) {
  MemorySet sources = 0;
  for (const Value* operand : instruction.operand_values())
    sources |= on(operand);
  if (const Access access = accessOf(instruction); access && !instruction.hasMetadata(LLVMContext::MD_invariant_load)) {
    if (access.writes)
      write(*access.pointer, sources);
    if (!isa<StoreInst>(instruction))
      sources |= read(*access.pointer);
  } else if (auto* copy = dyn_cast<MemIntrinsic>(&instruction)) {
    auto* transfer = dyn_cast<MemTransferInst>(copy);
    write(copy->getRawDest(), sources | (transfer ? read(transfer->getRawSource()) : 0));
  } else if (isa<BranchInst, SwitchInst, SelectInst>(instruction)) {
    kernel_.code.concurrency.decidingMemories |= on(instruction.getOperand(0));
  }
  if (sources != 0)
    add(values_[&instruction], sources);
}

void Influences::findAccessesAfterMeetings() {
  SmallVector<const Instruction*> pending;
  for (const Instruction& instruction : instructions(*kernel_.function))
    if (const auto* call = dyn_cast<CallInst>(&instruction);
        call && call->isConvergent() && primitiveOf(call) != Primitive::None)
      pending.push_back(call);
  while (!pending.empty())
    for (const Instruction* next = pending.pop_back_val(); next && afterMeeting_.insert(next).second;
         next = next->getNextNode())
      if (next->isTerminator())
        for (const BasicBlock* successor : successors(next))
          pending.push_back(&successor->front());
}

} // namespace clarify::compiler
