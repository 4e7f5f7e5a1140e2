#pragma once

namespace llvm {
class Function;
class Instruction;
} // namespace llvm

namespace clarify::compiler {

/// Turns memcpy, memmove and memset of a length that is not a constant into loops, which can be checked.
void expandVariableCopies(llvm::Function& function);

/// Turns the other copies, and loads and stores of whole structs, into loads and stores of scalars and vectors. Each
/// piece keeps the copy's guard. Runs after SROA, which does better with the copies whole.
void expandCopies(llvm::Function& function);

/// The same for one copy; or for one load or store of a struct, whose members may be structs still.
void expandCopy(llvm::Instruction& whole);

} // namespace clarify::compiler
