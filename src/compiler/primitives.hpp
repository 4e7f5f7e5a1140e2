#pragma once

#include <llvm/IR/IRBuilder.h>

namespace clarify::compiler {

/// The abstract operations that the passes hand to each other, as calls. None is left in generated code.
enum class Primitive : std::uint8_t {
  None,
  /// `id (i32 dimension)`: the work-item's place in its tile's group, or in the range for Tiling::Kind::Gangs.
  Item,
  Lane, ///< `i64 ()`
  Row,  ///< `i64 ()`
  /// `void (i32 site, i64 agreement)`
  Barrier,
  /// `void (i32 site, i64 agreement, i64 missingLanes)`: a Barrier, once for the gang.
  GangBarrier,
  SubGroupBarrier, ///< `void ()`
  Ballot,          ///< `i64 (i1 predicate)`
  Shuffle,         ///< `i32 (i32 value, i32 source)`
  /// `i1 (i32 site, i64 value, i64 limit, i64 detail)`: whether value < limit, unsigned. Records a failure if not.
  Test,
  /// `i1 (i32 site, ptr address)`: a bounds test whose object is not known yet.
  PendingTest,
  /// `ptr (ptr address, i1 allowed)`: the address, except that unless allowed, a load gives 0 and a store is dropped.
  Guard,
  ImageData, ///< `ptr (ptr image)`
  /// `ptr (i32 parameter, i32 field)`: what that field of the parameter's PointerSlot points to, which is a check's
  /// own.
  ShadowData,
  Unset, ///< `T ()`: the value of a variable that has not been set.
};

Primitive primitiveOf(const llvm::Value* value);

/// `result` matters only to the primitives that come in several types.
llvm::CallInst* callPrimitive(llvm::IRBuilderBase& builder, Primitive primitive, llvm::Type* result,
                              llvm::ArrayRef<llvm::Value*> operands = {});

llvm::SmallVector<llvm::CallInst*> findCalls(llvm::Function& function, Primitive primitive);

std::uint64_t constantOperand(const llvm::CallInst& call, unsigned index);

/// An address without its Guard.
struct GuardedAddress {
  llvm::Value* address;
  llvm::Value* allowed; ///< Null if there is no guard.
};
GuardedAddress splitGuard(llvm::Value* pointer);
llvm::Value* applyGuard(llvm::IRBuilderBase& builder, llvm::Value* address, llvm::Value* allowed);

llvm::Value* shadowData(llvm::IRBuilderBase& builder, unsigned parameter, std::uint32_t fieldOffsetBytes);

/// A load, store or atomic operation.
struct Access {
  llvm::Instruction* instruction = nullptr;
  llvm::Use* pointer = nullptr;
  llvm::Type* type = nullptr;
  bool writes = false;

  explicit operator bool() const { return instruction != nullptr; }
  std::uint64_t sizeBytes() const { return instruction->getDataLayout().getTypeStoreSize(type); }
};
Access accessOf(llvm::Instruction& instruction);
llvm::SmallVector<Access> findAccesses(llvm::Function& function);

/// Marks an access as a check's own, which other checks pass over.
llvm::Instruction* unchecked(llvm::Instruction* access);

void replaceAndErase(llvm::Instruction* instruction, llvm::Value* replacement);

} // namespace clarify::compiler
