#pragma once

#include "compiler/kernel.hpp"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include <map>
#include <set>

namespace clarify::compiler {

/// Proves facts about integers from the ids, the scalar arguments and the bounds of loops, on condition that the launch
/// passes KernelCode::ranges. So `row * width + column` needs no test for overflow, whatever loop it is in. A launch
/// that does not pass gets code without Specialization::withinRanges, for which nothing is proved.
class LaunchRanges {
public:
  using Step = std::uint32_t;

  explicit LaunchRanges(Kernel& kernel);
  LaunchRanges(const LaunchRanges&) = delete;
  /// Enters what has been demanded in KernelCode::ranges.
  ~LaunchRanges();

  /// For an integer of at most 64 bits, or all the components of a vector of them.
  Step of(llvm::Value* value);
  Step add(RangeStep step);
  /// False, and nothing is demanded, if not even a modest launch would pass.
  bool demand(Step step, std::int64_t low, std::int64_t high);

private:
  Step constant(const Interval& interval);
  Step analyze(llvm::Value* value, std::uint8_t bits);
  Step ofOperation(unsigned opcode, std::uint8_t bits, Step a, Step b);
  Step ofCall(llvm::CallInst& call, std::uint8_t bits);
  Step ofFrameField(std::uint64_t offsetBytes, std::uint8_t bits);
  Step ofPhi(llvm::PHINode& phi, std::uint8_t bits);
  Step ofLoopCounter(llvm::PHINode& phi, const llvm::Loop& loop, std::uint8_t bits);
  Step belowCount(RangeStep::Kind count, unsigned dimension);
  Step asUnsigned(Step step, std::uint8_t bits);

  Kernel& kernel_;
  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
  std::vector<RangeStep> steps_;
  std::vector<Interval> samples_; ///< Of each step, in a modest launch.
  std::map<RangeStep, Step> known_;
  std::set<RangeDemand> demands_;
  llvm::DenseMap<llvm::Value*, Step> values_;
  unsigned depth_ = 0;
};

} // namespace clarify::compiler
