#pragma once

#include "compiler/inspect/debug_view.hpp"
#include "compiler/inspect/item_trace.hpp"

namespace clarify::compiler {

/// Runs the passes that the launch's Inspection asks for, if any. The pipeline calls these in order.
class Inspector {
public:
  static void beforeBuiltIns(llvm::Module& module, const Inspection& inspection);

  /// Before the kernel is bound to its launch.
  explicit Inspector(Kernel& kernel);
  /// Once the variables are in registers, and before anything is optimised.
  void afterPromotion();
  bool keepsDebugInformation() const { return view_.has_value(); }
  /// After the work-item has been optimised.
  void beforeGangs();
  void afterCut();

private:
  Kernel& kernel_;
  std::optional<ItemTrace> trace_;
  std::optional<DebugView> view_;
};

} // namespace clarify::compiler
