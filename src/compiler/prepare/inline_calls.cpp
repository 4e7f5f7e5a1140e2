#include "compiler/prepare/inline_calls.hpp"

#include "compiler/kernel.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

namespace clarify::compiler {
namespace {

Function* definedCallee(Instruction& instruction) {
  auto* call = dyn_cast<CallInst>(&instruction);
  Function* callee = call ? call->getCalledFunction() : nullptr;
  return callee && !callee->isDeclaration() ? callee : nullptr;
}

std::uint64_t inlinedSize(Function& function, DenseMap<Function*, std::uint64_t>& sizes) {
  if (const auto known = sizes.find(&function); known != sizes.end())
    return known->second;
  std::uint64_t size = 0;
  for (Instruction& instruction : instructions(function)) {
    Function* callee = definedCallee(instruction);
    size = SaturatingAdd<std::uint64_t>(size, callee ? inlinedSize(*callee, sizes) : 1);
  }
  return sizes[&function] = size;
}

AttributeList onlyByValue(LLVMContext& context, AttributeList attributes, unsigned parameters) {
  AttributeList kept = AttributeList().addFnAttributes(context, AttrBuilder(context, attributes.getFnAttrs()));
  for (unsigned i = 0; i < parameters; ++i)
    for (const Attribute::AttrKind kind : {Attribute::ByVal, Attribute::Alignment})
      if (attributes.hasParamAttr(i, Attribute::ByVal) && attributes.hasParamAttr(i, kind))
        kept = kept.addParamAttribute(context, i, attributes.getParamAttr(i, kind));
  return kept.removeFnAttribute(context, Attribute::MustProgress);
}

template <class Access> void relax(Access& access) {
  // Nothing can observe a private variable. Tuned kernels declare them volatile to steer a GPU's register allocation.
  if (isa<AllocaInst>(access.getPointerOperand()->stripInBoundsOffsets()))
    access.setVolatile(false);
  const DataLayout& layout = access.getDataLayout();
  access.setAlignment(std::min(access.getAlign(), layout.getABITypeAlign(getLoadStoreType(&access)->getScalarType())));
}

void dropPromises(Instruction& instruction, bool wrapSigned) {
  LLVMContext& context = instruction.getContext();
  for (const unsigned kind : {LLVMContext::MD_tbaa, LLVMContext::MD_tbaa_struct, LLVMContext::MD_noundef,
                              LLVMContext::MD_range, LLVMContext::MD_loop, LLVMContext::MD_fpmath})
    instruction.setMetadata(kind, nullptr);
  if (auto* address = dyn_cast<GetElementPtrInst>(&instruction))
    address->setNoWrapFlags(GEPNoWrapFlags::none());
  else if (auto* load = dyn_cast<LoadInst>(&instruction))
    relax(*load);
  else if (auto* store = dyn_cast<StoreInst>(&instruction))
    relax(*store);
  else if (auto* call = dyn_cast<CallInst>(&instruction); call && !isa<IntrinsicInst>(call))
    call->setAttributes(onlyByValue(context, call->getAttributes(), call->arg_size()));
  else if (wrapSigned && isa<OverflowingBinaryOperator>(instruction))
    instruction.dropPoisonGeneratingFlags();
}

/// The built-ins have no debug information, and index their own tables safely.
void trustTablesOf(Function& function) {
  if (function.getSubprogram())
    return;
  for (Instruction& instruction : instructions(function))
    for (Value* operand : instruction.operands())
      if (auto* table = dyn_cast<GlobalVariable>(operand->stripInBoundsOffsets()); table && table->isConstant())
        table->addAttribute(trustedAttribute);
}

/// `int lid = get_local_id(0);` that is never used would still tie the kernel's code to one local size.
void eraseUnusedIds(Function& kernel) {
  SmallVector<WeakTrackingVH> values;
  for (Instruction& instruction : kernel.getEntryBlock()) {
    auto* variable = dyn_cast<AllocaInst>(&instruction);
    if (!variable || !isAllocaPromotable(variable) || any_of(variable->users(), IsaPred<LoadInst>))
      continue;
    for (User* user : make_early_inc_range(variable->users()))
      if (auto* store = dyn_cast<StoreInst>(user)) {
        Value* value = store->getValueOperand();
        const auto* conversion = dyn_cast<TruncInst>(value);
        const auto* call = dyn_cast<CallInst>(conversion ? conversion->getOperand(0) : value);
        if (!call || !call->getCalledOperand()->getName().starts_with("__clarify_"))
          continue;
        values.emplace_back(value);
        store->eraseFromParent();
      }
  }
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(values);
}

} // namespace

bool inlineCalls(Function& kernel, bool wrapSigned) {
  DenseMap<Function*, std::uint64_t> sizes;
  if (inlinedSize(kernel, sizes) > maxInlinedInstructions)
    return false;

  for (Function& function : *kernel.getParent()) {
    if (function.isDeclaration())
      continue;
    function.setAttributes(onlyByValue(function.getContext(), function.getAttributes(), function.arg_size()));
    trustTablesOf(function);
    for (Instruction& instruction : instructions(function))
      dropPromises(instruction, wrapSigned);
  }

  // Last call first: inlining splits the block at the call, which then moves only a short tail.
  SmallVector<CallBase*> calls;
  for (Instruction& instruction : instructions(kernel))
    if (definedCallee(instruction))
      calls.push_back(cast<CallBase>(&instruction));
  while (!calls.empty()) {
    InlineFunctionInfo inlined;
    InlineFunction(*calls.pop_back_val(), inlined, false, nullptr, /*InsertLifetime=*/false);
    copy_if(inlined.InlinedCallSites, std::back_inserter(calls), [](CallBase* call) { return definedCallee(*call); });
  }
  removeUnreachableBlocks(kernel);
  eraseUnusedIds(kernel);

  for (auto& [function, size] : sizes)
    if (function != &kernel)
      function->deleteBody();
  for (auto& [function, size] : sizes)
    if (function != &kernel && function->use_empty())
      function->eraseFromParent();
  return true;
}

} // namespace clarify::compiler
