#pragma once

#include "compiler/analysis/pointer_origins.hpp"
#include "compiler/checks/uninitialized/origins.hpp"
#include "compiler/checks/uninitialized/taint.hpp"

namespace clarify::compiler {

/// The shadows of memory. That of a private or local variable is another variable, and that of a local argument follows
/// it. A buffer's is the runtime's, and is stored to only while its flag says that it is not all zeros: so one kernel
/// serves a new output buffer, and then the complete one at no cost.
class ShadowMemory {
public:
  /// Makes the shadows of variables, and the code that gives them their first values.
  ShadowMemory(Kernel& kernel, const Taint& taint, UnsetOrigins& origins);

  /// Each of these builds at the builder's place. `isResult`: see shadow::resultBit.
  llvm::Value* load(llvm::IRBuilder<>& builder, const Taint::Use& use, llvm::Type* type);
  void store(llvm::IRBuilder<>& builder, const Taint::Use& use, llvm::Value* shadow, bool isResult);
  /// For a memcpy, memmove or memset. One whose source is tainted must not involve a buffer.
  void copy(llvm::IRBuilder<>& builder, const Taint::Use& target, const Taint::Use* source);

  /// Settles the stores to buffers so far, in front of a barrier or the end of their block.
  void settleBefore(llvm::Instruction& instruction);
  /// Adds the branches, which the caller's walk over the blocks could not have borne.
  void finish();

private:
  struct BufferStore {
    const Taint::Use* use;
    llvm::Value* shadow; ///< Null for a copy of initialised bytes.
    bool isResult;
  };

  void createVariable(const Taint::Object& object);
  llvm::Value* shadowOfRoot(llvm::Value* root);
  llvm::Value* addressOf(llvm::IRBuilder<>& builder, const Taint::Use& use);
  bool isAlwaysStored(const Taint::Use& use) const;
  void storeInBuffer(llvm::IRBuilder<>& builder, const BufferStore& store);
  void recordTaint(llvm::Instruction& before, llvm::ArrayRef<BufferStore> stores);
  void storeWhileFlagged(llvm::Instruction& before, llvm::ArrayRef<BufferStore> stores);
  void fillLocalShadows();

  Kernel& kernel_;
  const Taint& taint_;
  UnsetOrigins& origins_;
  llvm::IRBuilder<> start_;
  llvm::DenseMap<llvm::Value*, llvm::Value*> roots_;
  PointerCompanion offsets_;
  PointerCompanion bases_;
  PointerCompanion tags_;
  PointerCompanion parameters_;
  std::size_t bufferStores_ = 0;
  llvm::SmallVector<BufferStore> unsettled_;
  std::vector<std::pair<llvm::Instruction*, llvm::SmallVector<BufferStore>>> settlements_;
};

} // namespace clarify::compiler
