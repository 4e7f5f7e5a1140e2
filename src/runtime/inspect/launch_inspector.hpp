#pragma once

#include "runtime/launch/dispatch.hpp"

#include <list>
#include <mutex>

namespace clarify::runtime {

/// Carries out `--trace`, `--profile` and `clarify debug` for one launch.
class LaunchInspector {
public:
  /// Null unless one of them applies to the launch.
  static std::unique_ptr<LaunchInspector> of(const Launch& launch, const compiler::Module& module,
                                             unsigned programNumber);
  LaunchInspector(compiler::Inspection asked, const compiler::Module& module, unsigned programNumber);
  ~LaunchInspector();

  void prepare(compiler::Specialization& facts) const;
  /// For each worker of the dispatch. Thread-safe.
  compiler::InspectionFrame* addWorker(const Dispatch& dispatch);
  /// Prints or adds up what the dispatch's workers have noted.
  void finish(const Dispatch& dispatch);

private:
  class Frame;

  compiler::Inspection asked_;
  const compiler::Module& module_;
  unsigned programNumber_;
  bool isFirstDispatch_ = true;
  std::mutex mutex_;
  std::list<Frame> frames_;
};

} // namespace clarify::runtime
