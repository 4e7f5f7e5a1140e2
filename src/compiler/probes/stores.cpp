#include "compiler/probes/stores.hpp"

#include "compiler/probe.hpp"
#include "compiler/type_parts.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace clarify::compiler {
namespace {

Store vectorStore(CallInst& call, StringRef name) {
  Type* type = call.getArgOperand(0)->getType();
  if (name.contains("_half"))
    type = type->getWithNewType(Type::getHalfTy(call.getContext()));
  if (name.starts_with("vstorea") && widthOf(type) == 3)
    type = withWidth(type->getScalarType(), 4);
  return {&call, call.getArgOperand(2), type, call.getArgOperand(1)};
}

bool onlyReads(StringRef name) {
  return any_of(
      std::array{"vload", "read_image", "get_", "printf", "prefetch", "atomic_load", "lifetime", "wait_", "__"},
      [&](StringRef prefix) { return name.starts_with(prefix); });
}

/// Null if that is not known.
Value* sizeOf(const Store& store, IRBuilderBase& builder) {
  if (const auto* block = dyn_cast<MemIntrinsic>(store.instruction))
    return builder.CreateZExt(block->getLength(), builder.getInt64Ty());
  return store.type ? builder.getInt64(store.instruction->getDataLayout().getTypeStoreSize(store.type)) : nullptr;
}

} // namespace

std::string builtInName(const Value& value) {
  const auto* call = dyn_cast<CallInst>(&value);
  if (!call)
    return {};
  StringRef name = call->getCalledOperand()->getName();
  if (name.consume_front("llvm."))
    return name.split('.').first.str();
  unsigned length = 0;
  return (name.consume_front("_Z") && !name.consumeInteger(10, length) ? name.take_front(length) : name).str();
}

Value* callBuiltIn(IRBuilderBase& builder, Type* result, StringRef name, StringRef parameter, Value* argument) {
  const std::string mangled = ("_Z" + Twine(name.size()) + name + parameter).str();
  llvm::Module& module = *builder.GetInsertBlock()->getModule();
  return builder.CreateCall(module.getOrInsertFunction(mangled, result, argument->getType()), argument);
}

bool isAtomicName(StringRef name) {
  return (name.starts_with("atomic_") || name.starts_with("atom_")) && name != "atomic_init" &&
         name != "atomic_work_item_fence";
}

SmallVector<Store, 1> storesOf(Instruction& instruction) {
  if (auto* store = dyn_cast<StoreInst>(&instruction))
    return {{store, store->getPointerOperand(), store->getValueOperand()->getType()}};
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction))
    return {{&instruction, instruction.getOperand(0), instruction.getOperand(1)->getType()}};
  auto* call = dyn_cast<CallInst>(&instruction);
  const std::string name = builtInName(instruction);
  if (!call || onlyReads(name))
    return {};
  if (name.starts_with("vstore"))
    return {vectorStore(*call, name)};
  if (isa<MemIntrinsic>(call) || name.starts_with("async_"))
    return {{call, call->getArgOperand(0)}};

  SmallVector<Store, 1> stores;
  const bool givesOldValue = isAtomicName(name) && call->getType()->getScalarSizeInBits() >= 32;
  for (Value* argument : call->args())
    if (argument->getType()->isPointerTy())
      stores.push_back({call, argument, givesOldValue ? call->getType() : nullptr});
  return stores;
}

SmallVector<const Value*, 2> objectsOf(const Value* pointer) {
  SmallVector<const Value*, 2> objects;
  getUnderlyingObjects(pointer, objects, nullptr, 0);
  erase_if(objects, IsaPred<ConstantPointerNull, UndefValue>);
  for (const Value*& object : objects)
    if (!isa<Argument, AllocaInst, GlobalVariable>(object))
      object = nullptr;
  return objects;
}

bool mayBeOutput(const Value& pointer) {
  const auto space = static_cast<AddressSpace>(pointer.getType()->getPointerAddressSpace());
  return space != AddressSpace::Private && space != AddressSpace::Local;
}

std::vector<std::vector<Store>> storesByOutput(Function& kernel) {
  std::vector<std::vector<Store>> byOutput(kernel.arg_size() + 1);
  for (Instruction& instruction : instructions(kernel))
    for (const Store& store : storesOf(instruction))
      for (const Value* object : objectsOf(store.pointer)) {
        if (const auto* parameter = dyn_cast_or_null<Argument>(object))
          byOutput[parameter->getArgNo()].push_back(store);
        else if (!object && mayBeOutput(*store.pointer))
          for (std::vector<Store>& stores : byOutput)
            stores.push_back(store);
      }
  return byOutput;
}

std::vector<SourcePlace> traceStores(Function& kernel) {
  std::vector<Store> stores;
  for (Instruction& instruction : instructions(kernel))
    copy_if(storesOf(instruction), std::back_inserter(stores), [](Store store) { return mayBeOutput(*store.pointer); });

  Value* trace = kernel.getArg(kernel.arg_size() - 1);
  IRBuilder<> builder(&*kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  Type* word = builder.getInt64Ty();
  Value* wanted = builder.CreateLoad(word, fieldAddress(builder, trace, offsetof(StoreTrace, address)));
  std::vector<SourcePlace> places;
  for (const Store& store : stores) {
    builder.SetInsertPoint(store.instruction);
    Value* size = sizeOf(store, builder);
    if (!size)
      continue;
    Value* start = builder.CreatePtrToInt(store.pointer, word);
    if (store.index)
      start = builder.CreateAdd(start, builder.CreateMul(store.index, size));
    Value* covers = builder.CreateICmpULT(builder.CreateSub(wanted, start), size);
    builder.SetInsertPoint(SplitBlockAndInsertIfThen(covers, store.instruction->getIterator(), false));
    places.push_back(placeOf(store.instruction->getDebugLoc()));
    builder.CreateStore(builder.getInt64(places.size()), fieldAddress(builder, trace, offsetof(StoreTrace, store)));
    for (unsigned d = 0; d < 3; ++d)
      builder.CreateStore(callBuiltIn(builder, word, "get_global_id", "j", builder.getInt32(d)),
                          fieldAddress(builder, trace, offsetof(StoreTrace, globalId) + d * sizeof(std::uint64_t)));
  }
  return places;
}

} // namespace clarify::compiler
