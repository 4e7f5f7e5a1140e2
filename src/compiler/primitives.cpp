#include "compiler/primitives.hpp"

#include "compiler/module.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace clarify::compiler {
namespace {

// A declaration is named "clarify.<letter>.<type>", so that one character tells which primitive it is.
constexpr StringLiteral prefix = "clarify.";

void describe(Function& function, Primitive primitive) {
  function.setDoesNotThrow();
  function.setWillReturn();
  switch (primitive) {
  case Primitive::Item:
  case Primitive::Lane:
  case Primitive::Row:
  case Primitive::ShadowData:
  case Primitive::ImageData: function.addFnAttr(Attribute::Speculatable); [[fallthrough]];
  case Primitive::Unset:
  case Primitive::Guard: function.setDoesNotAccessMemory(); break;
  case Primitive::Ballot:
  case Primitive::Shuffle: function.setConvergent(); [[fallthrough]];
  case Primitive::Test:
  case Primitive::PendingTest:
    function.setOnlyAccessesInaccessibleMemory();
    function.addFnAttr(Attribute::NoMerge);
    break;
  case Primitive::Barrier:
  case Primitive::GangBarrier:
  case Primitive::SubGroupBarrier:
    function.setConvergent();
    function.addFnAttr(Attribute::NoMerge);
    break;
  case Primitive::None: break;
  }
}

} // namespace

Primitive primitiveOf(const Value* value) {
  const auto* call = dyn_cast<CallInst>(value);
  const Function* callee = call ? call->getCalledFunction() : nullptr;
  if (!callee || !callee->getName().starts_with(prefix))
    return Primitive::None;
  return static_cast<Primitive>(callee->getName()[prefix.size()] - 'a');
}

CallInst* callPrimitive(IRBuilderBase& builder, Primitive primitive, Type* result, ArrayRef<Value*> operands) {
  SmallVector<Type*> types;
  std::string name = (prefix + Twine(static_cast<char>('a' + static_cast<int>(primitive)))).str();
  raw_string_ostream out(name);
  out << '.' << *result;
  for (Value* operand : operands) {
    types.push_back(operand->getType());
    if (operand->getType()->isPointerTy())
      out << '.' << operand->getType()->getPointerAddressSpace();
  }
  llvm::Module* module = builder.GetInsertBlock()->getModule();
  Function* function = module->getFunction(name);
  if (!function) {
    function = Function::Create(FunctionType::get(result, types, false), Function::ExternalLinkage, name, module);
    describe(*function, primitive);
  }
  return builder.CreateCall(function, operands);
}

SmallVector<CallInst*> findCalls(Function& function, Primitive primitive) {
  SmallVector<CallInst*> calls;
  for (Instruction& instruction : instructions(function))
    if (primitiveOf(&instruction) == primitive)
      calls.push_back(cast<CallInst>(&instruction));
  return calls;
}

std::uint64_t constantOperand(const CallInst& call, unsigned index) {
  return cast<ConstantInt>(call.getArgOperand(index))->getZExtValue();
}

GuardedAddress splitGuard(Value* pointer) {
  if (primitiveOf(pointer) != Primitive::Guard)
    return {pointer, nullptr};
  auto* guard = cast<CallInst>(pointer);
  return {guard->getArgOperand(0), guard->getArgOperand(1)};
}

Value* applyGuard(IRBuilderBase& builder, Value* address, Value* allowed) {
  return allowed ? callPrimitive(builder, Primitive::Guard, address->getType(), {address, allowed}) : address;
}

Value* shadowData(IRBuilderBase& builder, unsigned parameter, std::uint32_t fieldOffsetBytes) {
  return callPrimitive(builder, Primitive::ShadowData, builder.getPtrTy(static_cast<unsigned>(AddressSpace::Global)),
                       {builder.getInt32(parameter), builder.getInt32(fieldOffsetBytes)});
}

Access accessOf(Instruction& instruction) {
  if (isa<LoadInst>(instruction))
    return {&instruction, &instruction.getOperandUse(0), instruction.getType(), false};
  if (isa<StoreInst>(instruction))
    return {&instruction, &instruction.getOperandUse(1), instruction.getOperand(0)->getType(), true};
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction))
    return {&instruction, &instruction.getOperandUse(0), instruction.getOperand(1)->getType(), true};
  return {};
}

SmallVector<Access> findAccesses(Function& function) {
  SmallVector<Access> accesses;
  for (Instruction& instruction : instructions(function))
    if (const Access access = accessOf(instruction))
      accesses.push_back(access);
  return accesses;
}

Instruction* unchecked(Instruction* access) {
  access->setNoSanitizeMetadata();
  return access;
}

void replaceAndErase(Instruction* instruction, Value* replacement) {
  if (replacement)
    instruction->replaceAllUsesWith(replacement);
  instruction->eraseFromParent();
}

} // namespace clarify::compiler
