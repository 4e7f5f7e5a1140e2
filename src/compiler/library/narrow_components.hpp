#pragma once

#include <llvm/IR/Function.h>

namespace clarify::compiler {

/// Makes an access of a vector's components touch only those. Clang loads the whole vector, and stores it back, so
/// work-items that write `p[i].x` and `p[i].y` would race and lose each other's updates.
///
///   before:  %old = load <4 x float>, ptr %p
///            %new = insertelement <4 x float> %old, float %v, i64 1
///            store <4 x float> %new, ptr %p
///   after:   %y = getelementptr float, ptr %p, i64 1
///            store float %v, ptr %y
///
/// Relies on Clang's unoptimised code. A private variable that is named directly stays whole, since it becomes a value.
void narrowComponentAccesses(llvm::Function& function);

} // namespace clarify::compiler
