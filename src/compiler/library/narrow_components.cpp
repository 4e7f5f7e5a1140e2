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

/// The store that puts `update` back where `load` read, if that is all it is for.
llvm::StoreInst* findWriteBack(LoadInst& load, llvm::Instruction& update) {
  auto* store = update.hasOneUse() ? dyn_cast<llvm::StoreInst>(update.user_back()) : nullptr;
  const bool matches = store && store->getPointerOperand() == load.getPointerOperand() &&
                       update.getType() == load.getType() && store == update.getNextNode();
  return matches ? store : nullptr;
}

bool narrowWrite(LoadInst& load, llvm::Instruction& update) {
  llvm::StoreInst* store = findWriteBack(load, update);
  if (!store)
    return false;
  const Components components(load);
  Builder builder(store);
  if (llvm::isa<llvm::InsertElementInst>(update)) {
    components.store(builder, update.getOperand(2), update.getOperand(1));
  } else {
    const llvm::ArrayRef<int> mask = llvm::cast<llvm::ShuffleVectorInst>(update).getShuffleMask();
    for (int i = 0; i < components.count(); ++i)
      if (mask[i] >= components.count())
        components.store(builder, builder.getInt64(i),
                         builder.CreateExtractElement(update.getOperand(1), mask[i] - components.count()));
  }
  store->eraseFromParent();
  return true;
}

bool narrowSwizzle(LoadInst& load, llvm::ShuffleVectorInst& swizzle) {
  const Components components(load);
  const llvm::ArrayRef<int> mask = swizzle.getShuffleMask();
  const auto isRead = [&](int index) { return llvm::is_contained(mask, index); };
  // A whole three-component vector is read as four and then cut, under this name. That is no swizzle.
  if (llvm::all_of(llvm::seq(components.count()), isRead) || load.getName().starts_with("loadVec"))
    return false;

  Builder builder(&load);
  Value* result = llvm::PoisonValue::get(swizzle.getType());
  for (const auto [position, index] : llvm::enumerate(mask))
    if (index >= 0 && index < components.count())
      result = builder.CreateInsertElement(result, components.load(builder, builder.getInt64(index)), position);
  swizzle.replaceAllUsesWith(result);
  return true;
}

bool narrowRead(LoadInst& load, llvm::ExtractElementInst& extract) {
  // The index of `v[i]` may be computed after the load, and even change the vector.
  if (!llvm::isa<llvm::Constant>(extract.getIndexOperand()) && load.getNextNode() != &extract)
    return false;
  Builder builder(&load);
  extract.replaceAllUsesWith(Components(load).load(builder, extract.getIndexOperand()));
  return true;
}

bool narrow(LoadInst& load, llvm::Instruction& user) {
  if (user.getOperand(0) != &load)
    return false;
  if (auto* extract = dyn_cast<llvm::ExtractElementInst>(&user))
    return narrowRead(load, *extract);
  auto* shuffle = dyn_cast<llvm::ShuffleVectorInst>(&user);
  if (shuffle && llvm::isa<llvm::UndefValue>(shuffle->getOperand(1)))
    return narrowSwizzle(load, *shuffle);
  return (shuffle || llvm::isa<llvm::InsertElementInst>(user)) && narrowWrite(load, user);
}

} // namespace

void narrowComponentAccesses(llvm::Function& function) {
  std::vector<LoadInst*> loads;
  for (llvm::Instruction& instruction : llvm::instructions(function))
    if (auto* load = dyn_cast<LoadInst>(&instruction); load && load->getType()->isVectorTy() && load->hasOneUse() &&
                                                       !llvm::isa<llvm::AllocaInst>(load->getPointerOperand()))
      loads.push_back(load);

  for (LoadInst* load : loads) {
    if (llvm::Instruction* user = load->user_back(); narrow(*load, *user)) {
      user->eraseFromParent();
      load->eraseFromParent();
    }
  }
}

} // namespace clarify::compiler
