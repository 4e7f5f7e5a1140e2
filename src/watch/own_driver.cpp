#include "api/insight.hpp"
#include "api/platform.hpp"
#include "report/reporter.hpp"
#include "runtime/unset_results.hpp"
#include "watch/driver.hpp"

namespace clarify::watch {
namespace {

Driver::GapFinder gapFinderIn(runtime::BufferShadow* shadow) {
  if (shadow == nullptr)
    return nullptr;
  return [shadow](const Region& within) {
    auto [start, end] = shadow->findUnwritten(within.start(), within.end());
    return Region(start, end - start);
  };
}

/// Clarify's own platform.
class OwnDriver final : public Driver {
public:
  using Driver::Driver;

  Explanation explainFailure() const override { return {api::lastFailure().sentence, api::lastFailure().advice}; }
  GapFinder gapFinderOf(cl_mem buffer) const override { return gapFinderIn(api::shadowOf(buffer)); }
  GapFinder gapFinderOf(cl_context context, const void* svmBlock) const override {
    return gapFinderIn(api::shadowOf(context, svmBlock));
  }
  FootprintFinder footprintFinderOf(cl_kernel kernel) const override { return api::footprintFinderOf(kernel); }
  std::optional<compiler::KernelInfo> describe(cl_kernel kernel) const override { return api::kernelInfoOf(kernel); }
  std::byte* contentsOf(cl_mem memory) const override { return api::contentsOf(memory); }
  std::optional<report::UnsetResult> takeUnsetResult(std::uint64_t address, std::uint64_t sizeBytes) const override {
    return runtime::takeUnsetResult(address, sizeBytes);
  }
};

} // namespace

cl_platform_id wrapPlatform(cl_platform_id inner, const cl_icd_dispatch& innerTable) {
  return report::enabledChecks().empty() ? inner : watchPlatform(inner, *new OwnDriver(innerTable));
}

} // namespace clarify::watch
