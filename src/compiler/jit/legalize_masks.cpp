#include "compiler/jit/legalize_masks.hpp"

#include "compiler/jit/target.hpp"
#include "compiler/primitives.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace clarify::compiler {
namespace {

void storeLoneLane(IntrinsicInst& store) {
  Value* mask = store.getArgOperand(2);
  const APInt lanes = possiblyDemandedEltsInMask(mask);
  if (!isa<Constant>(mask) || !lanes.isPowerOf2())
    return;
  IRBuilder<> builder(&store);
  Value* element = builder.CreateExtractElement(store.getArgOperand(0), lanes.logBase2());
  builder.CreateAlignedStore(
      element, builder.CreateConstGEP1_64(element->getType(), store.getArgOperand(1), lanes.logBase2()), Align(1));
  store.eraseFromParent();
}

bool isMask(const Value* value) {
  return value->getType()->isVectorTy() && value->getType()->getScalarSizeInBits() == 1;
}

class MaskWidener {
public:
  void run(Function& function) {
    SmallVector<Instruction*> masks;
    for (Instruction& instruction : instructions(function))
      if (isMask(&instruction))
        masks.push_back(&instruction);

    for (Instruction* mask : masks)
      if (auto* phi = dyn_cast<PHINode>(mask))
        wide_[phi] = PHINode::Create(phi->getType()->getWithNewBitWidth(32), 2, "", phi->getIterator());
    for (Instruction* mask : masks)
      if (auto* phi = dyn_cast<PHINode>(mask))
        for (const Use& incoming : phi->incoming_values()) {
          Value* value = wide(incoming);
          cast<PHINode>(wide_[phi])->addIncoming(value, phi->getIncomingBlock(incoming));
        }

    for (Instruction* mask : masks)
      for (Use& use : make_early_inc_range(mask->uses())) {
        auto* user = cast<Instruction>(use.getUser());
        if (!isa<PHINode>(user) && (isa<PHINode>(mask) || user->getParent() != mask->getParent()))
          use.set(IRBuilder<>(user).CreateIsNeg(wide(mask)));
      }
    for (Instruction* mask : masks)
      if (isa<PHINode>(mask))
        replaceAndErase(mask, PoisonValue::get(mask->getType()));
  }

private:
  Value* wide(Value* mask) {
    Value*& known = wide_[mask];
    if (known)
      return known;
    IRBuilder<> builder(mask->getContext());
    if (auto* instruction = dyn_cast<Instruction>(mask))
      builder.SetInsertPoint(instruction->getNextNode());
    return known = builder.CreateSExt(mask, mask->getType()->getWithNewBitWidth(32));
  }

  DenseMap<Value*, Value*> wide_;
};

} // namespace

void legalizeMasks(Function& function, const Target& target) {
  for (Instruction& instruction : make_early_inc_range(instructions(function)))
    if (auto* call = dyn_cast<IntrinsicInst>(&instruction); call && call->getIntrinsicID() == Intrinsic::masked_store)
      storeLoneLane(*call);
  if (!target.hasMaskRegisters())
    MaskWidener().run(function);
}

} // namespace clarify::compiler
