#pragma once

namespace llvm {
class Function;
} // namespace llvm

namespace clarify::compiler {

/// Moves each load of memory that the kernel never writes, with its Test, down to its first use in the block. The
/// optimiser tends to pile such loads up at the top, which is harmless for scalars but spills a gang's vectors.
void sinkLoads(llvm::Function& function);

} // namespace clarify::compiler
