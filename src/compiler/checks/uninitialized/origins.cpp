#include "compiler/checks/uninitialized/origins.hpp"

#include "compiler/checks/pointer_arrays.hpp"
#include "compiler/checks/uninitialized/uninitialized.hpp"
#include "compiler/prepare/define_values.hpp"
#include "compiler/primitives.hpp"
#include "compiler/shadow_byte.hpp"

#include <llvm/ADT/SmallSet.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DebugProgramInstruction.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

namespace clarify::compiler {
namespace {

/// On an Unset: its DILocalVariable, or the DISubprogram whose result it is.
constexpr const char* variableMetadata = "clarify.variable";
constexpr unsigned mostNotedLines = 4;

void markUnset(AllocaInst& variable, DINode* declaration) {
  SmallVector<Instruction*> births;
  for (User* user : variable.users())
    if (auto* start = dyn_cast<IntrinsicInst>(user); start && start->getIntrinsicID() == Intrinsic::lifetime_start)
      births.push_back(start);
  if (births.empty())
    births.push_back(&variable);

  Type* type = variable.getAllocatedType();
  const bool becomesValue = isAllocaPromotable(&variable) && !type->isAggregateType();
  for (Instruction* birth : births) {
    IRBuilder<> builder(birth->getNextNode());
    CallInst* unset = callPrimitive(builder, Primitive::Unset, becomesValue ? type : builder.getInt8Ty());
    unset->setMetadata(variableMetadata, declaration);
    if (becomesValue)
      builder.CreateStore(unset, &variable);
    else
      builder.CreateMemSet(&variable, unset, variable.getAllocationSize(variable.getDataLayout())->getFixedValue(),
                           variable.getAlign());
  }
}

/// Null unless this is where Clang keeps the result of one of the user's functions.
DISubprogram* functionReturning(AllocaInst& variable) {
  if (variable.getName().starts_with("retval"))
    for (User* user : variable.users())
      if (const DebugLoc& place = cast<Instruction>(user)->getDebugLoc();
          place && isa<LoadInst>(user) && place.getInlinedAt())
        return place->getScope()->getSubprogram();
  return nullptr;
}

ValueOrigin describe(const DIVariable& declaration, AddressSpace space) {
  return {.name = declaration.getName().str(),
          .place = {declaration.getFilename().str(), declaration.getLine()},
          .space = space};
}

} // namespace

void markUnsetVariables(Function& function) {
  const DominatorTree dominators(function);
  SmallVector<std::pair<AllocaInst*, DINode*>> variables;
  for (Instruction& instruction : instructions(function)) {
    // The bounds check reports a pointer that was never set.
    auto* variable = dyn_cast<AllocaInst>(&instruction);
    if (!variable || holdsOnlyPointers(*variable) ||
        (isAllocaPromotable(variable) && isSetBeforeUse(*variable, dominators)))
      continue;
    if (const auto declarations = findDVRDeclares(variable);
        !declarations.empty() &&
        none_of(declarations, [](auto* declare) { return declare->getVariable()->isParameter(); }))
      variables.emplace_back(variable, declarations.front()->getVariable());
    else if (DISubprogram* returning = functionReturning(*variable))
      variables.emplace_back(variable, returning);
  }
  for (const auto& [variable, declaration] : variables)
    markUnset(*variable, declaration);
}

std::uint8_t UnsetOrigins::tagOf(Value* source) {
  // The copies that inlining makes of a variable are one origin.
  auto* unset = dyn_cast<CallInst>(source);
  const auto* declaration = unset ? unset->getMetadata(variableMetadata) : nullptr;
  std::vector<ValueOrigin>& origins = kernel_.code.origins;
  const auto [entry, isNew] =
      tags_.try_emplace(declaration ? static_cast<const void*>(declaration) : source, shadow::originBits);
  if (!isNew || origins.size() + 1 == shadow::originBits)
    return entry->second;

  if (const auto index = kernel_.parameterIndex(source)) {
    const Parameter& parameter = kernel_.info.parameters[*index];
    const DISubprogram* heading = kernel_.function->getSubprogram();
    origins.push_back({parameter.name,
                       heading ? SourcePlace{heading->getFilename().str(), heading->getLine()} : SourcePlace{},
                       parameter.space, static_cast<std::int32_t>(*index)});
  } else if (const auto* function = dyn_cast_or_null<DISubprogram>(declaration)) {
    origins.push_back({function->getName().str() + "()", {function->getFilename().str(), function->getLine()}});
  } else if (declaration) {
    origins.push_back(describe(*cast<DIVariable>(declaration), AddressSpace::Private));
  } else {
    SmallVector<DIGlobalVariableExpression*> declarations;
    cast<GlobalVariable>(source)->getDebugInfo(declarations);
    origins.push_back(declarations.empty() ? ValueOrigin{.name = source->getName().rsplit('.').second.str(),
                                                         .space = AddressSpace::Local}
                                           : describe(*declarations.front()->getVariable(), AddressSpace::Local));
  }
  return entry->second = origins.size();
}

void UnsetOrigins::noteAccesses(const Taint::Object& array) {
  const std::uint8_t tag = tagOf(array.root);
  if (tag == shadow::originBits)
    return;
  for (const bool writes : {true, false}) {
    SmallSet<unsigned, mostNotedLines> lines;
    for (const Taint::Use* use : array.uses)
      if (const DebugLoc& place = use->place().getDebugLoc();
          place && use->writes == writes && lines.size() < mostNotedLines && lines.insert(place.getLine()).second)
        kernel_.code.origins[tag - 1].accesses.push_back(kernel_.addSite({.writes = writes}, use->place()));
  }
}

} // namespace clarify::compiler
