#pragma once

#include "compiler/kernel.hpp"
#include "compiler/primitives.hpp"

namespace clarify::compiler {

/// The cost model: picks the gang's lanes and rows and their dimensions, down to a single work-item where gathers
/// would cost more than vectors save. Relies on the form that `vectorize` does.
struct GangChoice {
  GangShape shape;
  const llvm::Instruction* costliest = nullptr; ///< For a single work-item: what the lanes would spend most on in turn.
  llvm::SmallVector<Access> rowWalks{};         ///< For unrollRowWalks.
  GangShape rival{0, 0};                        ///< See KernelCode::rivalGang.
};
GangChoice chooseGang(const Kernel& kernel);

/// The gang that is one sub-group.
GangShape subGroupGang(const Kernel& kernel);

} // namespace clarify::compiler
