#pragma once

#include <llvm/IR/Module.h>

namespace clarify::compiler {

/// Gives spir64's opaque types, on which a CPU's back end aborts, their representation on this device.
///
///   target("spirv.Image", ...)   ptr addrspace(2), to an ImageView
///   target("spirv.Sampler")      i32, of SamplerBits
///   any other (an event)         i64
void replaceOpaqueTypes(llvm::Module& module);

} // namespace clarify::compiler
