#include "compiler/inspect/inspection.hpp"

#include "compiler/inspect/profile.hpp"
#include "compiler/prepare/bind_launch.hpp"

namespace clarify::compiler {

void Inspector::beforeBuiltIns(llvm::Module& module, const Inspection& inspection) {
  if (inspection.profiles)
    markOperations(module);
}

Inspector::Inspector(Kernel& kernel) : kernel_(kernel) {
  const Inspection& asked = kernel.launch.inspection;
  if (asked == Inspection{})
    return;
  kernel.code.inspection = std::make_shared<InspectionPlan>();
  if (asked.traced)
    trace_.emplace(kernel);
  kernel.code.inspection->isHiddenFromDebugger =
      asked.debugs() && usesSubGroups(kernel) && kernel.launch.subGroupSize > 1;
  if (asked.debugs() && !kernel.code.inspection->isHiddenFromDebugger)
    view_.emplace(kernel);
}

void Inspector::afterPromotion() {
  if (kernel_.launch.inspection.profiles)
    tallyBlocks(kernel_);
  if (trace_)
    trace_->noteAccesses();
}

void Inspector::beforeGangs() {
  if (kernel_.launch.inspection.profiles)
    lowerTallies(kernel_);
  if (trace_)
    trace_->lower();
  if (view_)
    view_->lower();
}

void Inspector::afterCut() {
  if (view_)
    view_->describe();
}

} // namespace clarify::compiler
