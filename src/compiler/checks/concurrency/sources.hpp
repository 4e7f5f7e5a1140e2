#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Instruction.h>

namespace clarify::compiler {

inline constexpr unsigned mostSourceSteps = 64;

/// The instructions that `value` is computed from, nearest first, as far as `follows` them. The walk was cut short if
/// there are more than `mostSourceSteps`.
inline llvm::SmallSetVector<llvm::Instruction*, 16> sourcesOf(llvm::Value* value,
                                                              llvm::function_ref<bool(llvm::Instruction&)> follows) {
  llvm::SmallSetVector<llvm::Instruction*, 16> sources;
  const auto add = [&](llvm::Value* source) {
    if (auto* instruction = llvm::dyn_cast<llvm::Instruction>(source))
      sources.insert(instruction);
  };
  add(value);
  for (unsigned i = 0; i < std::min<std::size_t>(sources.size(), mostSourceSteps); ++i)
    if (follows(*sources[i]))
      llvm::for_each(sources[i]->operand_values(), add);
  return sources;
}

} // namespace clarify::compiler
