#include "compiler/checks/memory_objects.hpp"

#include "compiler/primitives.hpp"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DebugProgramInstruction.h>

using namespace llvm;

namespace clarify::compiler {
namespace {

MemoryObject describePrivate(AllocaInst& variable) {
  // Inlining appends ".i" to a name, and LLVM a number to one that is taken.
  const auto declarations = findDVRDeclares(&variable);
  const StringRef name =
      declarations.empty() ? variable.getName().split('.').first : declarations.front()->getVariable()->getName();
  return {.kind = MemoryObject::Kind::Variable,
          .name = name.str(),
          .sizeBytes = *variable.getAllocationSize(variable.getDataLayout())};
}

MemoryObject describeGlobal(GlobalVariable& variable) {
  // Clang names a function's variable "function.name", and the constant that a private array starts as
  // "__const.function.name".
  SmallVector<StringRef> parts;
  variable.getName().split(parts, '.');
  while (parts.size() > 1 && all_of(parts.back(), isDigit))
    parts.pop_back();
  return {.kind = MemoryObject::Kind::Variable,
          .name = parts.back().str(),
          .space = static_cast<AddressSpace>(variable.getAddressSpace()),
          .sizeBytes = variable.getDataLayout().getTypeAllocSize(variable.getValueType())};
}

} // namespace

bool MemoryObjects::isTrusted(const Value* root) const {
  if (const auto index = kernel_.parameterIndex(root))
    return kernel_.info.parameters[*index].kind == ParameterKind::Image;
  const auto* variable = dyn_cast<GlobalVariable>(root);
  return isa<Argument>(root) || primitiveOf(root) == Primitive::ImageData ||
         primitiveOf(root) == Primitive::ShadowData || (variable && variable->hasAttribute(trustedAttribute));
}

bool MemoryObjects::isKnown(const Value* root) const {
  if (const auto index = kernel_.parameterIndex(root))
    return kernel_.info.parameters[*index].kind == ParameterKind::Pointer;
  return isa<AllocaInst, GlobalVariable, ConstantPointerNull, UndefValue>(root);
}

unsigned MemoryObjects::indexOf(Value* root) {
  if (isa<ConstantPointerNull, UndefValue>(root))
    return 0;
  std::vector<MemoryObject>& objects = kernel_.code.objects;
  const auto [entry, isNew] = indices_.try_emplace(root, objects.size());
  if (!isNew)
    return entry->second;
  if (const auto index = kernel_.parameterIndex(root)) {
    const Parameter& parameter = kernel_.info.parameters[*index];
    objects.push_back(
        {.kind = MemoryObject::Kind::Parameter, .name = parameter.name, .space = parameter.space, .parameter = *index});
  } else if (auto* variable = dyn_cast<AllocaInst>(root)) {
    objects.push_back(describePrivate(*variable));
  } else {
    objects.push_back(describeGlobal(*cast<GlobalVariable>(root)));
  }
  return entry->second;
}

Value* MemoryObjects::sizeOf(Value* root) {
  IRBuilder<> start(&kernel_.function->getEntryBlock().front());
  const auto index = kernel_.parameterIndex(root);
  if (!index) {
    const unsigned object = indexOf(root);
    return start.getInt64(kernel_.code.objects[object].sizeBytes);
  }
  const std::uint64_t slot = argumentOffsets(kernel_.info)[*index];
  return loadField(start, kernel_.input(Input::Frame), slot + offsetof(PointerSlot, sizeBytes), start.getInt64Ty());
}

} // namespace clarify::compiler
