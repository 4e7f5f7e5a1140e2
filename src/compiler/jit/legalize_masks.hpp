#pragma once

namespace llvm {
class Function;
} // namespace llvm

namespace clarify::compiler {

class Target;

/// Puts masks into the forms that instruction selection gets right. Runs last, as InstCombine would undo it.
///
/// - A masked store of one known lane becomes a plain store. LLVM 22 does that itself on x86, but if it has already
///   merged a truncation into the store, it writes the whole untruncated element.
/// - Without mask registers, a mask passes from block to block as a vector of 32-bit integers, which is what compares
///   give and blends take. LLVM would pack it into narrower elements and unpack it again at every edge.
void legalizeMasks(llvm::Function& function, const Target& target);

} // namespace clarify::compiler
