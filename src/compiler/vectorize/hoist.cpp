#include "compiler/vectorize/hoist.hpp"

#include "compiler/primitives.hpp"

using namespace llvm;

namespace clarify::compiler {
namespace {

constexpr unsigned longestChain = 16;

bool isMovable(Instruction& instruction, const LaneShapes& shapes) {
  if (auto* load = dyn_cast<LoadInst>(&instruction))
    return load->hasMetadata(LLVMContext::MD_invariant_load) && shapes.of(load).isUniform() &&
           !splitGuard(load->getPointerOperand()).allowed;
  return primitiveOf(&instruction) == Primitive::Test || !instruction.mayReadOrWriteMemory();
}

bool hoist(Value* value, Instruction* anchor, const LaneShapes& shapes, unsigned depth) {
  auto* instruction = dyn_cast_or_null<Instruction>(value);
  if (!instruction || instruction->getParent() != anchor->getParent() || instruction->comesBefore(anchor))
    return true;
  if (instruction == anchor || depth > longestChain || !isMovable(*instruction, shapes) ||
      !all_of(instruction->operands(), [&](Value* operand) { return hoist(operand, anchor, shapes, depth + 1); }))
    return false;
  instruction->moveBefore(anchor->getIterator());
  return true;
}

} // namespace

bool hoist(Value* value, Instruction* anchor, const LaneShapes& shapes) { return hoist(value, anchor, shapes, 0); }

} // namespace clarify::compiler
