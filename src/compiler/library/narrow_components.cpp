#include "compiler/library/narrow_components.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

namespace clarify::compiler {
namespace {

using llvm::dyn_cast;
using llvm::LoadInst;
using llvm::Value;
using Builder = llvm::IRBuilder<>;

/// The components of the vector that a load reads.
class Components {
public:
  explicit Components(LoadInst& whole)
      : whole_(whole), element_(whole.getType()->getScalarType()),
        count_(static_cast<int>(llvm::cast<llvm::FixedVectorType>(whole.getType())->getNumElements())) {}

  int count() const { return count_; }

  Value* load(Builder& builder, Value* index) const {
    return builder.CreateAlignedLoad(element_, address(builder, index), alignment(index), whole_.isVolatile());
  }

  void store(Builder& builder, Value* index, Value* value) const {
    builder.CreateAlignedStore(value, address(builder, index), alignment(index), whole_.isVolatile());
  }

private:
  Value* address(Builder& builder, Value* index) const {
    return builder.CreateGEP(element_, whole_.getPointerOperand(), builder.CreateZExt(index, builder.getInt64Ty()));
  }

  llvm::Align alignment(Value* index) const {
    const auto* constant = dyn_cast<llvm::ConstantInt>(index);
    return llvm::commonAlignment(whole_.getAlign(),
                                 (constant ? constant->getZExtValue() : 1) * element_->getScalarSizeInBits() / 8);
  }

  LoadInst& whole_;
  llvm::Type* element_;
  int count_;
};

/// Whether `update` is its first operand with some components replaced, and the others where they were.
bool replacesComponents(const llvm::Instruction& update, int count) {
  const auto* shuffle = dyn_cast<llvm::ShuffleVectorInst>(&update);
  if (!shuffle)
    return llvm::isa<llvm::InsertElementInst>(update);
  return llvm::all_of(llvm::enumerate(shuffle->getShuffleMask()), [&](const auto& source) {
    return source.value() >= count || source.value() == static_cast<int>(source.index());
  });
}

bool narrowWrite(LoadInst& load) {
  const Components components(load);
  llvm::Instruction* update = load.hasOneUse() ? load.user_back() : nullptr;
  if (!update || !update->hasOneUse() || update->getOperand(0) != &load || update->getType() != load.getType() ||
      !replacesComponents(*update, components.count()))
    return false;
  auto* store = dyn_cast<llvm::StoreInst>(update->user_back());
  if (store != update->getNextNode() || store->getPointerOperand() != load.getPointerOperand())
    return false;

  Builder builder(store);
  if (const auto* shuffle = dyn_cast<llvm::ShuffleVectorInst>(update)) {
    for (const auto [index, source] : llvm::enumerate(shuffle->getShuffleMask()))
      if (source >= components.count())
        components.store(builder, builder.getInt64(index),
                         builder.CreateExtractElement(shuffle->getOperand(1), source - components.count()));
  } else {
    components.store(builder, update->getOperand(2), update->getOperand(1));
  }
  store->eraseFromParent();
  update->eraseFromParent();
  return true;
}

/// `v[i]`, unless `i` is computed after the load.
bool narrowSubscript(LoadInst& load) {
  auto* extract = load.hasOneUse() ? dyn_cast<llvm::ExtractElementInst>(load.user_back()) : nullptr;
  if (!extract || extract != load.getNextNode())
    return false;
  Builder builder(&load);
  extract->replaceAllUsesWith(Components(load).load(builder, extract->getIndexOperand()));
  extract->eraseFromParent();
  return true;
}

llvm::APInt usedComponents(const llvm::Use& use, int count) {
  const auto* extract = dyn_cast<llvm::ExtractElementInst>(use.getUser());
  if (const auto* index = extract ? dyn_cast<llvm::ConstantInt>(extract->getIndexOperand()) : nullptr;
      index && index->getValue().ult(count))
    return llvm::APInt::getOneBitSet(count, index->getZExtValue());

  const auto* shuffle = dyn_cast<llvm::ShuffleVectorInst>(use.getUser());
  if (!shuffle)
    return llvm::APInt::getAllOnes(count);
  llvm::APInt used(count, 0);
  for (const int source : shuffle->getShuffleMask())
    if (source >= 0 && source / count == static_cast<int>(use.getOperandNo()))
      used.setBit(source % count);
  return used;
}

bool narrowSwizzles(LoadInst& load) {
  const Components components(load);
  llvm::APInt used(components.count(), 0);
  for (const llvm::Use& use : load.uses())
    used |= usedComponents(use, components.count());
  // A whole three-component vector is read as four and then cut, under this name. That is no swizzle.
  if (used.isAllOnes() || used.isZero() || load.getName().starts_with("loadVec"))
    return false;

  Builder builder(&load);
  Value* vector = llvm::Constant::getNullValue(load.getType());
  for (int index = 0; index < components.count(); ++index)
    if (used[index])
      vector = builder.CreateInsertElement(vector, components.load(builder, builder.getInt64(index)), index);
  load.replaceAllUsesWith(vector);
  return true;
}

} // namespace

void narrowComponentAccesses(llvm::Function& function) {
  std::vector<LoadInst*> loads;
  for (llvm::Instruction& instruction : llvm::instructions(function))
    if (auto* load = dyn_cast<LoadInst>(&instruction);
        load && load->getType()->isVectorTy() && !llvm::isa<llvm::AllocaInst>(load->getPointerOperand()))
      loads.push_back(load);

  for (LoadInst* load : loads)
    if (narrowWrite(*load) || narrowSubscript(*load) || narrowSwizzles(*load))
      load->eraseFromParent();
}

} // namespace clarify::compiler
