#include "compiler/kernel.hpp"

#include <llvm/IR/DebugInfoMetadata.h>

using namespace llvm;

namespace clarify::compiler {

std::optional<unsigned> Kernel::parameterIndex(const Value* value) const {
  constexpr auto first = static_cast<unsigned>(Input::Parameters);
  const auto* argument = dyn_cast_or_null<Argument>(value);
  if (!argument || argument->getArgNo() < first)
    return std::nullopt;
  return argument->getArgNo() - first;
}

unsigned Kernel::addSite(Site site, const Instruction& instruction) {
  if (const DILocation* location = instruction.getDebugLoc()) {
    site.place = placeOf(location);
    for (location = location->getInlinedAt(); location; location = location->getInlinedAt())
      if (!location->getScope()->getSubprogram()->isArtificial() && location->getColumn() != 0)
        site.callers.push_back(placeOf(location));
  }
  code.sites.push_back(std::move(site));
  return code.sites.size() - 1;
}

SourcePlace placeOf(const DILocation* location) {
  if (!location)
    return {};
  return {location->getFilename().str(), location->getLine(), location->getColumn()};
}

Value* fieldAddress(IRBuilderBase& builder, Value* base, std::uint64_t offsetBytes) {
  return offsetBytes ? builder.CreatePtrAdd(base, builder.getInt64(offsetBytes)) : base;
}

Value* loadField(IRBuilderBase& builder, Value* frame, std::uint64_t offsetBytes, Type* type) {
  LoadInst* load = builder.CreateLoad(type, fieldAddress(builder, frame, offsetBytes));
  load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(builder.getContext(), {}));
  return load;
}

AllocaInst* createVariable(IRBuilderBase& builder, Type* type) {
  BasicBlock& entry = builder.GetInsertBlock()->getParent()->getEntryBlock();
  return IRBuilder<>(&entry, entry.begin()).CreateAlloca(type);
}

} // namespace clarify::compiler
