#pragma once

#include "compiler/kernel.hpp"
#include "compiler/marker_calls.hpp"

#include <llvm/IR/DebugInfoMetadata.h>

/// What the passes of this folder share.
namespace clarify::compiler {

/// The calls that callMarker made, in order.
llvm::SmallVector<llvm::CallInst*> markersIn(llvm::BasicBlock& block, llvm::StringRef name);

llvm::Value* inspectionFrame(const Kernel& kernel, llvm::IRBuilderBase& builder);
/// Calls the function at that place in the InspectionFrame.
llvm::Value* callInspector(const Kernel& kernel, llvm::IRBuilderBase& builder, std::uint64_t fieldOffsetBytes,
                           llvm::Type* result, llvm::ArrayRef<llvm::Value*> operands);

// These two are for a kernel that is not bound to its launch yet.
/// `name` is that of a function of builtins/primitives.h, less its prefix.
llvm::Value* callWorkItemFunction(llvm::IRBuilderBase& builder, llvm::StringRef name, unsigned dimension);
llvm::Value* hasGlobalId(llvm::IRBuilderBase& builder, const Size3& id);

/// A variable of the source in one inlined copy of its function.
struct Declaration {
  llvm::Value* storage;
  llvm::DILocalVariable* variable;
  const llvm::DILocation* location;
  bool staysInMemory;
};
llvm::SmallVector<Declaration> findDeclarations(llvm::Function& function);

/// What an alloca or a global is in the source, or null.
llvm::DIVariable* variableAt(llvm::Value* storage);

inline bool isUsers(const llvm::DILocation* location) { return location && location->getLine() != 0; }

} // namespace clarify::compiler
