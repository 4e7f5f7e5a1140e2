#pragma once

#include "compiler/kernel.hpp"

/// The writes of a kernel whose built-ins are still calls.
namespace clarify::compiler {

/// Without its overload: "sin" for a call of `sin(float4)` or of `llvm.sin.f32`. Empty for anything but a call.
std::string builtInName(const llvm::Value& value);

/// Calls the overload that has one parameter, whose type is mangled as `parameter`.
llvm::Value* callBuiltIn(llvm::IRBuilderBase& builder, llvm::Type* result, llvm::StringRef name,
                         llvm::StringRef parameter, llvm::Value* argument);

bool isAtomicName(llvm::StringRef name);

struct Store {
  llvm::Instruction* instruction;
  llvm::Value* pointer;         ///< Or an image.
  llvm::Type* type = nullptr;   ///< Null if it is not one scalar or vector.
  llvm::Value* index = nullptr; ///< That of `vstoren`.
};

llvm::SmallVector<Store, 1> storesOf(llvm::Instruction& instruction);

/// The parameters and variables that a pointer may point into. A null stands for what cannot be followed.
llvm::SmallVector<const llvm::Value*, 2> objectsOf(const llvm::Value* pointer);

/// Whether a pointer of this type may point into a buffer or at an image.
bool mayBeOutput(const llvm::Value& pointer);

/// As KernelAnalysis::outputs are indexed. Relies on variables being SSA values.
std::vector<std::vector<Store>> storesByOutput(llvm::Function& kernel);

/// Makes each store to global memory fill in the StoreTrace that the last parameter points to, if it covers its
/// address. Gives their places.
std::vector<SourcePlace> traceStores(llvm::Function& kernel);

} // namespace clarify::compiler
