#pragma once

#include "compiler/kernel.hpp"

namespace clarify::compiler {

/// The values of `cl_mem_fence_flags`.
enum FenceFlags : unsigned { LocalFence = 1, GlobalFence = 2, ImageFence = 4 };

/// A work-group or sub-group barrier. Flags that are not a constant are taken to fence everything.
struct BarrierMark {
  llvm::Instruction* place; ///< Just after the barrier.
  bool ofSubGroup;
  unsigned flags;
  bool deviceScope;
};

/// Keeps the arguments of the barriers, which bindLaunch drops, in a call after each.
void markBarriers(llvm::Function& function);
/// In reverse post-order. The caller erases their places.
llvm::SmallVector<BarrierMark> findBarrierMarks(llvm::Function& function);

/// Builds a work-item's stamp (see StampLayout). Adds nothing to the kernel until it is first asked, and then variables
/// that are left for mem2reg.
class Clock {
public:
  Clock(Kernel& kernel, llvm::ArrayRef<BarrierMark> barriers) : kernel_(kernel), barriers_(barriers) {}

  llvm::Value* stamp(llvm::IRBuilderBase& builder);
  /// The stamp of the group's next work-item at this moment.
  llvm::Value* neighbourStamp(llvm::IRBuilderBase& builder);
  llvm::Value* localLinearId();

  /// The least stamps of the unit, of the epoch, and since the last barrier of either kind that had one of `flags`.
  llvm::Value* unitStart();
  llvm::Value* epochStart(llvm::IRBuilderBase& builder);
  llvm::Value* fenced(llvm::IRBuilderBase& builder, unsigned flags);
  llvm::Value* subFenced(llvm::IRBuilderBase& builder, unsigned flags);

  void tick(llvm::IRBuilderBase& builder);

private:
  void start();
  void identify(llvm::IRBuilderBase& builder);
  void advance(llvm::IRBuilderBase& builder, llvm::AllocaInst* counter, std::uint64_t layoutOffsetBytes);
  llvm::Value* stampOf(llvm::IRBuilderBase& builder, llvm::Value* item);
  llvm::Value* lastFence(llvm::IRBuilderBase& builder, unsigned flags, bool ofSubGroup);

  Kernel& kernel_;
  llvm::ArrayRef<BarrierMark> barriers_;
  llvm::Value* unitStart_ = nullptr;
  llvm::Value* item_ = nullptr;
  llvm::AllocaInst* epoch_ = nullptr;
  llvm::AllocaInst* subEpoch_ = nullptr;
  llvm::AllocaInst* tick_ = nullptr;
  llvm::DenseMap<std::pair<unsigned, unsigned>, llvm::AllocaInst*> lastFences_;
};

} // namespace clarify::compiler
