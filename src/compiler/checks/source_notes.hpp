#pragma once

#include "compiler/checks/memory_uses.hpp"
#include "compiler/kernel_code.hpp"

#include <llvm/IR/Instructions.h>

/// What the checks must know of the user's own code, noted down before inlining mixes it with the built-in library's
/// and drops its promises.
namespace clarify::compiler {

/// A call that stands where an operation was, and holds its operands.
struct Note {
  enum class Kind : std::uint8_t {
    SignedOperation, ///< `+`, `-` or `*`
    Division,
    Conversion, ///< Of a floating-point value to the integer type that `operation` names.
    Domain,     ///< A built-in that is undefined for some arguments.
    Floating,   ///< The result comes before the operands.
    Image,      ///< `type` is the image's.
    Printf,     ///< The format and the layout of the arguments.
  };

  llvm::CallInst* call;
  llvm::StringRef operation;
  llvm::StringRef type; ///< Of the operands or their components, as OpenCL C spells it.

  llvm::Value* operand(unsigned index) const { return call->getArgOperand(index); }
  Site site(Site::Kind kind) const { return {.kind = kind, .operation = operation.str(), .operandType = type.str()}; }
};

/// Notes and marks what `checks` need in the user's functions.
void noteSource(llvm::Module& module, CheckSet checks);

llvm::SmallVector<Note> findNotes(llvm::Function& function, Note::Kind kind);
/// Visits the notes of one kind in order, and removes them.
void takeNotes(llvm::Function& function, Note::Kind kind, llvm::function_ref<void(const Note&)> visit);

/// Whether the user wrote this access, branch or subscript of a vector. Not known of an access to a variable by its
/// name.
bool isInSource(const llvm::Instruction& instruction);
/// Lets `branch` pass for the user's `original`.
void copySourceMark(const llvm::Instruction& original, llvm::Instruction& branch);
/// Whether this store hands its value to printf.
bool isPrinted(const llvm::Instruction& instruction);
/// What the type of an access in the source demands of its address; else 1.
std::uint64_t demandedAlignment(const MemoryUse& use);

} // namespace clarify::compiler
