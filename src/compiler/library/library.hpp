#pragma once

#include "compiler/module.hpp"

#include <llvm/ADT/StringMap.h>
#include <llvm/Support/Error.h>

#include <memory>

namespace llvm {
class Function;
class LLVMContext;
class Module;
class TargetMachine;
class Value;
} // namespace llvm

/// The steps of the pipeline that concern the language and its built-in library.
namespace clarify::compiler {

/// One kernel of an executable as a module for the host, with nothing inlined or optimised yet.
///
/// - It has the target's triple and data layout, the C calling convention, and no target or optnone attributes.
/// - The function `kernelName` is the only external definition, with a parameter for each of the kernel's (structs
///   `byval`). Only what it reaches is kept. Address spaces are spir64's.
/// - An image is a `ptr addrspace(2)` to an ImageView, a sampler an `i32` of SamplerBits, an event an `i64`.
/// - Conversions, atomics, vloadn, vstoren and printf are expanded at the call. A vector overload of an element-wise
///   built-in is a call of the scalar one for each component.
/// - The other built-ins are linked in under their mangled names, without debug locations. What stays undefined is
///   LLVM's intrinsics, the functions of builtins/primitives.h, and
///   `i32 __clarify_printf(ptr format, ptr arguments, ptr layout)`, whose operands go to runtime::formatPrintf.
/// - The user's code keeps its debug locations and the names of its variables.
///
/// `beforeBuiltIns` sees the module while all of its code is still the user's.
llvm::Expected<std::unique_ptr<llvm::Module>> extractKernel(const Module& executable, llvm::StringRef kernelName,
                                                            const llvm::TargetMachine& target,
                                                            llvm::LLVMContext& context,
                                                            llvm::function_ref<void(llvm::Module&)> beforeBuiltIns);

/// A variable in address space 1 carries this attribute: its decimal offset in the program's data block. The back end
/// replaces the variable by that address and ignores its initialiser, which the initializer kernel stores.
inline constexpr const char* programDataOffsetAttribute = "clarify-offset";

/// The user's functions carry this attribute if their build options promise that no value is NaN or infinite.
inline constexpr const char* finiteMathAttribute = "clarify-finite-math";

/// A `fence` carries this metadata: one i32, the `cl_mem_fence_flags` of the address spaces that it orders.
inline constexpr const char* fenceFlagsMetadata = "clarify.fence-flags";

/// A `fence` that is OpenCL C 1.x's `mem_fence` or its kin also carries this, with no operands.
inline constexpr const char* legacyFenceMetadata = "clarify.legacy-fence";

/// The sync scopes of atomic instructions and fences, in the order of Clang's `memory_scope`.
inline constexpr std::array<const char*, 5> syncScopeNames{"work_item", "work_group", "device", "", "sub_group"};

/// Replaces the scalar and vector calls of `__clarify_math_*` by SLEEF's, with the same values at every width.
void lowerVectorMath(llvm::Module& module, const llvm::TargetMachine& target);

/// The address of a SLEEF function that lowerVectorMath may call, or null.
void* findVectorMathSymbol(llvm::StringRef name);

} // namespace clarify::compiler
