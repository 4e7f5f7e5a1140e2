#include "compiler/checks/uninitialized/uninitialized.hpp"

#include "compiler/checks/operand_test.hpp"
#include "compiler/checks/source_notes.hpp"
#include "compiler/checks/uninitialized/shadow_memory.hpp"
#include "compiler/checks/uninitialized/shadow_values.hpp"
#include "compiler/prepare/expand_copies.hpp"
#include "compiler/primitives.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace clarify::compiler {
namespace {

using Level = Taint::Level;

/// A shadow changes on its way into or out of a buffer, which takes accesses of scalars and vectors.
bool expandBufferCopies(Function& function, const Taint& taint) {
  SmallVector<Instruction*> wholes;
  for (Instruction& instruction : instructions(function)) {
    const Taint::Use* read = taint.readBy(instruction);
    const Taint::Use* write = taint.writtenBy(instruction);
    if (!(read && read->reachesBuffer()) && !(write && write->reachesBuffer()))
      continue;
    const Access access = accessOf(instruction);
    if (access ? access.type->isAggregateType() : read && read->read != Level::None)
      wholes.push_back(&instruction);
  }
  for (Instruction* whole : wholes)
    expandCopy(*whole);
  return !wholes.empty();
}

/// The tests whose failure on an uninitialised value would be no fault of its own.
bool judgesValue(Site::Kind kind) {
  using enum Site::Kind;
  return is_contained({SignedOverflow, Division, Conversion, Domain, NonFinite, MoreOperands}, kind);
}

/// Whether a scalar can be the result of arithmetic, which padding never is.
bool isArithmetic(Value* value) {
  SmallSetVector<Value*, 8> choices;
  choices.insert(value);
  for (std::size_t i = 0; i < choices.size(); ++i)
    if (auto* phi = dyn_cast<PHINode>(choices[i]))
      choices.insert_range(phi->incoming_values());
  return !value->getType()->isVectorTy() && any_of(choices, [](Value* choice) {
    const auto* operation = dyn_cast<BinaryOperator>(choice);
    return operation ? !operation->isBitwiseLogicOp() && !operation->isShift() && !repeatsByte(*operation)
                     : isa<IntrinsicInst>(choice);
  });
}

class Instrumenter {
public:
  Instrumenter(Kernel& kernel, const Taint& taint) : kernel_(kernel), taint_(taint), origins_(kernel) {}

  void run() {
    std::vector<Instruction*> original;
    for (BasicBlock* block : ReversePostOrderTraversal(kernel_.function))
      append_range(original, make_pointer_range(*block));
    memory_.emplace(kernel_, taint_, origins_);
    for (Instruction* instruction : original)
      visit(*instruction);
    for (PHINode* phi : phis_)
      for (const Use& incoming : phi->incoming_values())
        cast<PHINode>(shadows_[phi])->addIncoming(shadowOf(incoming), phi->getIncomingBlock(incoming));
    memory_->finish();
  }

private:
  bool isTainted(const Value* value) const { return taint_.of(value) != Level::None; }

  Value* shadowOf(Value* value) {
    Type* type = shadowType(value->getType());
    if (primitiveOf(value) == Primitive::Unset)
      return repeatByte(type, origins_.tagOf(value));
    Value* shadow = shadows_.lookup(value);
    return shadow ? shadow : Constant::getNullValue(type);
  }

  void require(Site::Kind kind, Value* value, const Instruction& place, Instruction& before) {
    if (!isTainted(value))
      return;
    IRBuilder<> builder(&before);
    requireBelow(kernel_, {.kind = kind}, place, before, convertShadow(builder, shadowOf(value), builder.getInt32Ty()),
                 builder.getTrue(), builder.getFalse());
  }

  void visit(Instruction& instruction) {
    IRBuilder<> builder(&instruction);
    const Primitive primitive = primitiveOf(&instruction);
    if (taint_.readBy(instruction) || taint_.writtenBy(instruction)) {
      visitMemory(builder, instruction);
    } else if (instruction.isTerminator() || primitive == Primitive::Barrier ||
               primitive == Primitive::SubGroupBarrier) {
      if (isInSource(instruction) && instruction.getNumSuccessors() > 1) {
        const Instruction* condition = dyn_cast<CmpInst>(instruction.getOperand(0));
        require(Site::Kind::UnsetBranch, instruction.getOperand(0),
                condition && condition->getDebugLoc() ? *condition : instruction, instruction);
      }
      memory_->settleBefore(instruction);
    } else if (primitive == Primitive::Test) {
      excuse(builder, cast<CallInst>(instruction));
    } else if (!isTainted(&instruction) || primitive == Primitive::Unset) {
      return;
    } else if (auto* phi = dyn_cast<PHINode>(&instruction)) {
      shadows_[phi] = builder.CreatePHI(shadowType(phi->getType()), phi->getNumIncomingValues());
      phis_.push_back(phi);
    } else {
      Value* shadow = computeShadow(builder, instruction, [&](Value* operand) { return shadowOf(operand); });
      shadows_[&instruction] = shadow;
    }
  }

  void excuse(IRBuilder<>& builder, CallInst& test) {
    Value* fails = test.getArgOperand(1);
    if (isTainted(fails) && judgesValue(kernel_.code.sites[constantOperand(test, 0)].kind))
      test.setArgOperand(1, builder.CreateSelect(builder.CreateIsNull(shadowOf(fails)), fails, builder.getInt64(0)));
  }

  void visitMemory(IRBuilder<>& builder, Instruction& instruction) {
    const Taint::Use* read = taint_.readBy(instruction);
    const Taint::Use* write = taint_.writtenBy(instruction);
    const bool isCopy = isa<MemIntrinsic>(instruction);
    for (const Taint::Use* use : {read, write == read ? nullptr : write})
      if (use && (isCopy || isInSource(instruction)))
        require(Site::Kind::UnsetAddress, use->address, use->place(), instruction);

    if (isCopy) {
      memory_->copy(builder, *write, read);
    } else if (auto* store = dyn_cast<StoreInst>(&instruction)) {
      visitStore(builder, *store, *write);
    } else if (write) {
      visitAtomic(builder, instruction, *write);
    } else if (isTainted(&instruction)) {
      // After the access, so that it sees the shadow of whichever store an atomic load has seen.
      builder.SetInsertPoint(instruction.getNextNode());
      Type* type = shadowType(instruction.getType());
      Value* shadow = read->read != Level::None ? memory_->load(builder, *read, type) : Constant::getNullValue(type);
      if (!isInSource(instruction))
        shadow = combineShadows(builder, shadow, convertShadow(builder, shadowOf(read->address), type));
      shadows_[&instruction] = shadow;
    }
  }

  void visitStore(IRBuilder<>& builder, StoreInst& store, const Taint::Use& write) {
    Value* value = store.getValueOperand();
    if (isPrinted(store))
      require(Site::Kind::UnsetPrint, value, store, store);
    if (primitiveOf(getUnderlyingObject(write.address, 0)) == Primitive::ImageData)
      require(Site::Kind::UnsetPixel, value, store, store);
    // The spare components of a vector are often padding, as are pieces of a struct that SROA has split.
    const bool isResult = isInSource(store) ? !value->getType()->isVectorTy() || taint_.of(value) == Level::Computed
                                            : isArithmetic(value);
    memory_->store(builder, write, shadowOf(value), isResult);
  }

  void visitAtomic(IRBuilder<>& builder, Instruction& instruction, const Taint::Use& use) {
    auto* update = dyn_cast<AtomicRMWInst>(&instruction);
    Value* given = shadowOf(instruction.getOperand(update ? 1 : 2));
    const bool replaces = update && update->getOperation() == AtomicRMWInst::Xchg;
    Value* old = Constant::getNullValue(given->getType());
    if (use.read != Level::None) {
      old = memory_->load(builder, use, given->getType());
      shadows_[&instruction] = convertShadow(builder, old, shadowType(instruction.getType()));
    }
    if (replaces || !isClean(old) || !isClean(given))
      memory_->store(builder, use, replaces ? given : combineShadows(builder, old, given), true);
  }

  Kernel& kernel_;
  const Taint& taint_;
  UnsetOrigins origins_;
  std::optional<ShadowMemory> memory_;
  DenseMap<Value*, Value*> shadows_;
  SmallVector<PHINode*> phis_;
};

} // namespace

void checkInitialization(Kernel& kernel) {
  Function& function = *kernel.function;
  std::optional<Taint> taint(std::in_place, kernel);
  while (expandBufferCopies(function, *taint))
    taint.emplace(kernel);
  Instrumenter(kernel, *taint).run();
  for (CallInst* unset : findCalls(function, Primitive::Unset))
    replaceAndErase(unset, Constant::getNullValue(unset->getType()));
}

} // namespace clarify::compiler
