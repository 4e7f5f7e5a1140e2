#pragma once

#include "compiler/kernel.hpp"

namespace clarify::compiler {

/// Tells LLVM which accesses cannot overlap, with one alias tag for each variable and for each class of overlapping
/// arguments. `noalias` would not do: it also says that a barrier leaves the memory alone. Loads from a class
/// that nothing writes become invariant. Relies on expandCopies.
void tagAliasClasses(Kernel& kernel);

llvm::MDNode* aliasTag(llvm::LLVMContext& context, const llvm::Twine& name);

/// Rewrites each address that has a single root as that root plus an integer, so that no pointer needs to be a vector.
///
///   before:  %p = phi ptr [%array, %entry], [%next, %loop]      after:  %o = phi i64 [0, %entry], [%o.next, %loop]
///            load i32, ptr %p                                           load i32, ptr (gep i8, %array, %o)
///
/// Leaves the old pointers for dead code elimination.
void rootAddresses(Kernel& kernel);

} // namespace clarify::compiler
