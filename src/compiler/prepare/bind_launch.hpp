#pragma once

#include "compiler/kernel.hpp"

namespace clarify::compiler {

/// Turns the fully inlined kernel into a function of the Inputs, and specialises it to the launch. The calls that
/// builtins/primitives.h declares become constants, loads from the LaunchFrame, or the back end's own Primitives.
///
///   before:  %i = call i64 @__clarify_global_id(i32 0)
///   after:   %l = call i32 @item(i32 0)                     ; with a local size of 64
///            %i = zext (add nuw nsw (mul nuw nsw %group0, 64), %l)
///
/// Also chooses the kind of Tiling, since that decides what the ids are made of. Each sub-group barrier is shown to
/// `beforeSubGroupBarrier` while it still has its arguments.
void bindLaunch(Kernel& kernel, llvm::function_ref<void(llvm::CallInst&)> beforeSubGroupBarrier);

/// Makes constants of the image formats that the built-ins ask for. Runs once images are no longer kept in variables.
void bindImageFormats(Kernel& kernel);

/// Before binding: whether its gangs must be sub-groups.
bool usesSubGroups(const Kernel& kernel);

} // namespace clarify::compiler
