#pragma once

#include "runtime/launch/dispatch.hpp"

#include <optional>

namespace clarify::runtime {

/// With the text of its line.
report::Location locate(const compiler::Module& module, unsigned programNumber, const compiler::SourcePlace& place,
                        std::string role, std::string label);

/// What is needed to put a dispatch's faults into words.
struct FaultContext {
  const Dispatch& dispatch;
  const compiler::Module& module;
  unsigned programNumber;

  const compiler::KernelInfo& kernel() const { return module.kernels[dispatch.launch.kernelIndex]; }
  const compiler::Site& site(std::uint32_t index) const { return dispatch.variant.code.sites[index]; }

  report::Location locate(const compiler::SourcePlace& place, std::string role, std::string label = {}) const {
    return runtime::locate(module, programNumber, place, std::move(role), std::move(label));
  }
  /// The accessed objects with this name, or all for an empty one.
  compiler::MemorySet memoriesNamed(std::string_view name) const;
  /// The name of what a failed bounds test was to reach. Empty if that is not known.
  std::string_view refusedObject(const compiler::Site& site, const SiteFailures& failures) const;

  /// An error of the kernel's at `site`, with the calls that lead there.
  report::Finding finding(Check check, const compiler::Site& site, std::string role, std::string label) const;
  /// The same for a test, saying how often and in which work-item first it failed.
  report::Finding finding(Check check, const compiler::Site& site, const SiteFailures& failures,
                          std::string role) const;
  /// Adds the host line that launched the kernel.
  void submit(report::Finding finding) const;
};

std::string describe(const WorkItem& item);

/// Whether part of a group or a sub-group has missed a barrier or a group function.
bool hasDivergence(const FaultContext& context, const Faults& faults);

/// Whether the access at this site's place has taken its address from an uninitialised variable.
bool hasUnsetAddress(const FaultContext& context, const Faults& faults, std::uint32_t site);

/// Submits one finding for each cause.
void reportFaults(const FaultContext& context, const Faults& faults);

/// Comes after the launch's other findings, which may explain its own. Also tells the buffers' shadows of the launch.
void reportUninitialized(const FaultContext& context, const Faults& faults);

report::Finding describeArithmetic(const FaultContext& context, std::uint32_t index, const Faults& faults);
report::Finding describeMisaligned(const FaultContext& context, const compiler::Site& site,
                                   const SiteFailures& failures);
report::Finding describeAccessMode(const FaultContext& context, const compiler::Site& site,
                                   const SiteFailures& failures);
report::Finding describeRestrict(const FaultContext& context, const compiler::Site& site, const SiteFailures& failures);
report::Finding describeImageFault(const FaultContext& context, const compiler::Site& site,
                                   const SiteFailures& failures);
/// Nothing if the format is right.
std::optional<report::Finding> describePrintf(const FaultContext& context, const compiler::Site& site,
                                              const SiteFailures& failures);
report::Finding describeOutOfBounds(const FaultContext& context, const compiler::Site& site,
                                    const SiteFailures& failures);
/// Whether the finding is put down to an argument's size, which then explains all others with the same advice.
bool blamesSize(const report::Finding& finding);
report::Finding describeSubGroupDivergence(const FaultContext& context, const compiler::Site& site,
                                           const SiteFailures& failures);
report::Finding describeDivergence(const FaultContext& context, const compiler::Site& site,
                                   const DivergentBarrier& barrier);

} // namespace clarify::runtime
