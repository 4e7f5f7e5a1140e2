#include "api/insight.hpp"
#include "api/platform.hpp"
#include "report/reporter.hpp"
#include "runtime/unset_results.hpp"
#include "watch/driver.hpp"

namespace clarify::watch {
namespace {

/// Clarify's own platform.
class OwnDriver final : public Driver {
public:
  using Driver::Driver;

  Explanation explainFailure() const override { return {api::lastFailure().sentence, api::lastFailure().advice}; }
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
