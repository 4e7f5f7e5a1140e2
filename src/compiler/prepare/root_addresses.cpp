#include "compiler/prepare/root_addresses.hpp"

#include "compiler/analysis/pointer_origins.hpp"
#include "compiler/primitives.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>

using namespace llvm;

namespace clarify::compiler {
namespace {

/// Empty if `root` may point anywhere.
std::string aliasClassName(const Kernel& kernel, Value* root) {
  const bool isPixels = primitiveOf(root) == Primitive::ImageData;
  if (const auto index = kernel.parameterIndex(isPixels ? cast<CallInst>(root)->getArgOperand(0) : root)) {
    if (kernel.info.parameters[*index].kind == ParameterKind::Image && !isPixels)
      return "image views";
    return "parameter " + std::to_string(kernel.launch.parameters[*index].aliasClass);
  }
  if (primitiveOf(root) == Primitive::ShadowData)
    return "shadow " + std::to_string(constantOperand(*cast<CallInst>(root), 1));
  if (isa<AllocaInst>(root))
    return "private";
  if (isa<GlobalVariable>(root))
    return "variable " + root->getName().str();
  return {};
}

/// The optimiser merges accesses, and so takes phis and GEPs of guarded addresses. This puts each guard outermost
/// again.
void hoistGuards(Function& function) {
  const SmallVector<CallInst*> guards = findCalls(function, Primitive::Guard);
  SmallSetVector<Value*, 16> guarded(guards.begin(), guards.end());
  for (std::size_t i = 0; i < guarded.size(); ++i)
    for (User* user : guarded[i]->users())
      if (isa<PHINode, SelectInst, GetElementPtrInst, AddrSpaceCastInst, FreezeInst>(user))
        guarded.insert(user);
  if (guarded.size() == guards.size())
    return;

  Constant* always = ConstantInt::getTrue(function.getContext());
  const PointerCompanion::Step step = [](IRBuilder<>& builder, User* derived, Value* allowed) {
    Value* own = splitGuard(derived).allowed;
    return own ? builder.CreateAnd(own, allowed) : allowed;
  };
  PointerCompanion permissions(function, always->getType(), [&](Value*) { return always; }, step);
  for (const Access& access : findAccesses(function))
    if (guarded.contains(*access.pointer)) {
      Value* allowed = permissions.of(*access.pointer);
      IRBuilder<> builder(access.instruction);
      access.pointer->set(applyGuard(builder, *access.pointer, allowed));
    }
  for (CallInst* guard : guards)
    replaceAndErase(guard, guard->getArgOperand(0));
}

} // namespace

MDNode* aliasTag(LLVMContext& context, const Twine& name) {
  MDBuilder builder(context);
  MDNode* type = builder.createTBAAScalarTypeNode(name.str(), builder.createTBAARoot("clarify"));
  return builder.createTBAAStructTagNode(type, type, 0);
}

void tagAliasClasses(Kernel& kernel) {
  LLVMContext& context = kernel.function->getContext();
  PointerOrigins origins;
  DenseMap<Value*, MDNode*> tags;
  SmallPtrSet<MDNode*, 8> written; // Null stands for memory of unknown origin.
  SmallVector<Instruction*> sharedLoads;
  const auto tagOf = [&](Value* root) {
    const auto [entry, isNew] = tags.try_emplace(root);
    if (const std::string name = isNew ? aliasClassName(kernel, root) : ""; !name.empty())
      entry->second = aliasTag(context, name);
    return entry->second;
  };

  for (const Access& access : findAccesses(*kernel.function)) {
    if (access.writes)
      for (Value* root : origins.roots(*access.pointer))
        written.insert(tagOf(root));
    Value* root = origins.onlyRoot(*access.pointer);
    if (!root || !tagOf(root))
      continue;
    access.instruction->setMetadata(LLVMContext::MD_tbaa, tagOf(root));
    if (auto* load = dyn_cast<LoadInst>(access.instruction); load && load->isSimple() && !isa<AllocaInst>(root))
      sharedLoads.push_back(load);
  }

  if (written.contains(nullptr))
    return;
  for (Instruction* load : sharedLoads)
    if (!written.contains(load->getMetadata(LLVMContext::MD_tbaa)))
      load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(context, {}));
}

void rootAddresses(Kernel& kernel) {
  Function& function = *kernel.function;
  hoistGuards(function);
  PointerOrigins origins;
  PointerCompanion offsets = PointerCompanion::offsets(function);

  for (const Access& access : findAccesses(function)) {
    const auto [address, allowed] = splitGuard(*access.pointer);
    Value* root = origins.onlyRoot(address);
    if (!root)
      continue;
    Value* offset = offsets.of(address);
    IRBuilder<> builder(access.instruction);
    Value* rooted = builder.Insert(GetElementPtrInst::Create(builder.getInt8Ty(), root, offset));
    access.pointer->set(applyGuard(builder, rooted, allowed));
  }

  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    auto* comparison = dyn_cast<ICmpInst>(&instruction);
    if (!comparison || !comparison->getOperand(0)->getType()->isPointerTy())
      continue;
    Value* root = origins.onlyRoot(comparison->getOperand(0));
    if (!root || !isa<AllocaInst, Argument, GlobalVariable>(root) ||
        root != origins.onlyRoot(comparison->getOperand(1)))
      continue;
    Value* left = offsets.of(comparison->getOperand(0));
    Value* right = offsets.of(comparison->getOperand(1));
    replaceAndErase(comparison, IRBuilder<>(comparison).CreateICmp(comparison->getSignedPredicate(), left, right));
  }
}

} // namespace clarify::compiler
