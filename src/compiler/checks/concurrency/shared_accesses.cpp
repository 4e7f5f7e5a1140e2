#include "compiler/checks/concurrency/shared_accesses.hpp"

#include "compiler/analysis/pointer_origins.hpp"
#include "compiler/library/library.hpp"
#include "compiler/primitives.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace clarify::compiler {
namespace {

/// Null if `root` is not shared, or cannot be written.
Value* sharedObjectOf(const Kernel& kernel, Value* root) {
  const auto space = static_cast<AddressSpace>(root->getType()->getPointerAddressSpace());
  if (isa<LoadInst, IntToPtrInst, ExtractValueInst>(root) &&
      (space == AddressSpace::Global || space == AddressSpace::Generic))
    return ConstantPointerNull::get(PointerType::get(root->getContext(), 0));
  if (auto* variable = dyn_cast<GlobalVariable>(root))
    return variable->isConstant() || variable->hasAttribute(trustedAttribute) ? nullptr : root;
  const bool isPixels = primitiveOf(root) == Primitive::ImageData;
  Value* object = isPixels ? cast<CallInst>(root)->getArgOperand(0) : root;
  const auto index = kernel.parameterIndex(object);
  if (!index)
    return nullptr;
  const Parameter& parameter = kernel.info.parameters[*index];
  const bool isShared = isPixels ? parameter.access != ImageAccess::ReadOnly : parameter.kind == ParameterKind::Pointer;
  return isShared ? object : nullptr;
}

/// A linked structure is reached both through the argument that holds it and through its own pointers.
void locateLinkedArguments(MutableArrayRef<SharedAccess> accesses) {
  const auto* located = find_if(accesses, [](const SharedAccess& access) { return access.isLocated(); });
  if (located == accesses.end())
    return;
  SmallPtrSet<Value*, 4> linked;
  for (const SharedAccess& access : accesses)
    if (isa<Argument>(access.root) && !access.isLocal() && access.instruction->getType()->isPointerTy())
      linked.insert(access.pool);
  for (SharedAccess& access : accesses)
    if (linked.contains(access.pool))
      access.object = access.pool = located->object;
}

} // namespace

Value* poolOf(const Kernel& kernel, Value* root) {
  const auto index = kernel.parameterIndex(root);
  if (!index || kernel.info.parameters[*index].kind != ParameterKind::Pointer)
    return root;
  unsigned first = 0;
  while (kernel.info.parameters[first].kind != ParameterKind::Pointer ||
         kernel.launch.parameters[first].aliasClass != kernel.launch.parameters[*index].aliasClass)
    ++first;
  return kernel.input(Input::Parameters, first);
}

Scope scopeOf(const Instruction& instruction) {
  constexpr std::array scopes{Scope::WorkItem, Scope::WorkGroup, Scope::Device, Scope::Device, Scope::SubGroup};
  const auto id = getAtomicSyncScopeID(&instruction);
  for (const auto [name, scope] : zip_equal(syncScopeNames, scopes))
    if (id == instruction.getContext().getOrInsertSyncScopeID(name))
      return scope;
  return Scope::Device;
}

bool changesMemory(const Instruction& access) {
  using namespace PatternMatch;
  if (const auto* exchange = dyn_cast<AtomicCmpXchgInst>(&access))
    return exchange->getCompareOperand() != exchange->getNewValOperand();
  const auto* update = dyn_cast<AtomicRMWInst>(&access);
  if (!update)
    return !isa<LoadInst>(access);
  using Op = AtomicRMWInst;
  if (update->getOperation() == Op::And)
    return !match(update->getValOperand(), m_AllOnes());
  return !is_contained({Op::Add, Op::Sub, Op::Or, Op::Xor, Op::UMax}, update->getOperation()) ||
         !match(update->getValOperand(), m_Zero());
}

std::vector<SharedAccess> findSharedAccesses(const Kernel& kernel) {
  std::vector<SharedAccess> accesses;
  PointerOrigins origins;
  const auto add = [&](Instruction& instruction, Value* pointer, std::uint64_t bytes, Align alignment, bool writes) {
    const auto [address, allowed] = splitGuard(pointer);
    const ArrayRef<Value*> roots = origins.roots(address);
    for (Value* root : roots)
      if (Value* object = sharedObjectOf(kernel, root); object && bytes > 0)
        accesses.push_back({&instruction, address, allowed, root, roots.size() > 1, object, poolOf(kernel, object),
                            bytes, alignment, writes, instruction.isAtomic(), scopeOf(instruction)});
  };

  for (BasicBlock* block : ReversePostOrderTraversal<Function*>(kernel.function))
    for (Instruction& instruction : *block) {
      if (instruction.hasMetadata(LLVMContext::MD_nosanitize))
        continue;
      if (const Access access = accessOf(instruction)) {
        add(instruction, *access.pointer, access.sizeBytes(),
            instruction.isAtomic() ? Align(access.sizeBytes()) : getLoadStoreAlignment(&instruction),
            changesMemory(instruction));
      } else if (auto* copy = dyn_cast<MemIntrinsic>(&instruction)) {
        const std::uint64_t bytes = cast<ConstantInt>(copy->getLength())->getZExtValue();
        if (auto* transfer = dyn_cast<MemTransferInst>(copy))
          add(instruction, transfer->getRawSource(), bytes, transfer->getSourceAlign().valueOrOne(), false);
        add(instruction, copy->getRawDest(), bytes, copy->getDestAlign().valueOrOne(), true);
      }
    }
  locateLinkedArguments(accesses);
  return accesses;
}

} // namespace clarify::compiler
