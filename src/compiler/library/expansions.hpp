#pragma once

#include "compiler/library/signature.hpp"
#include "compiler/type_parts.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

/// The built-ins that are a few instructions whatever their types and address spaces. They are written out at the call,
/// so that their accesses have the caller's pointer and source location.
namespace clarify::compiler {

/// A call of a built-in, and a builder that inserts before it.
struct BuiltInCall {
  BuiltInCall(llvm::CallInst& call, const Signature& signature)
      : instruction(call), signature(signature), builder(&call) {}

  llvm::Value* argument(unsigned index) const { return instruction.getArgOperand(index); }
  llvm::Type* resultType() const { return instruction.getType(); }

  /// A private variable of the calling function.
  llvm::AllocaInst* temporary(llvm::Type* type) const {
    llvm::BasicBlock& entry = instruction.getFunction()->getEntryBlock();
    return new llvm::AllocaInst(type, 0, signature.name, entry.begin());
  }

  llvm::CallInst& instruction;
  const Signature& signature;
  llvm::IRBuilder<> builder;
};

/// Emits a built-in's code and returns its result, if it has one.
using Expansion = llvm::Value* (*)(BuiltInCall&);

/// Each gives the expansion of the built-in `name`, or null if it is not of that family.
Expansion findConversion(llvm::StringRef name);
Expansion findVectorAccess(llvm::StringRef name);
Expansion findVectorOperation(llvm::StringRef name);
Expansion findAtomic(llvm::StringRef name);
Expansion findPointerQuery(llvm::StringRef name);
Expansion findPrintf(llvm::StringRef name);

/// The rounding that a name's suffix (`_rtz` and so on) asks for, or else `otherwise`.
llvm::RoundingMode roundingOf(llvm::StringRef name, llvm::RoundingMode otherwise);

/// Converts between floating-point types of the same width, rounding once.
llvm::Value* convertFloat(llvm::IRBuilder<>& builder, llvm::Value* value, llvm::Type* type, llvm::RoundingMode mode);

} // namespace clarify::compiler
