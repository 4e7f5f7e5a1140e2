#pragma once

#include "compiler/footprint.hpp"
#include "compiler/module.hpp"
#include "report/unset_result.hpp"
#include "watch/region.hpp"

#include <CL/cl_icd.h>

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>

namespace clarify::watch {

/// A call of one of the driver's own extension functions, with the driver's handles.
struct ExtensionCall {
  std::string_view name;
  std::span<const std::uintptr_t> arguments; ///< Those past the function's last parameter are junk.
  cl_command_queue queue = nullptr;          ///< If it has enqueued a command.
  cl_mem memory = nullptr;                   ///< If it has made a memory object.
};

/// The platform behind the watch. Every question but `table` has a default answer, for a driver that offers only the
/// OpenCL API; the checks that need a better one then stay silent.
class Driver {
public:
  struct Explanation {
    std::string sentence;
    std::string advice;
  };

  using FootprintFinder = std::function<compiler::Footprint(const compiler::LaunchShape&)>;
  /// Gives the first run of bytes that nothing has written, within a run of offsets. It lasts as long as its object.
  using GapFinder = std::function<Region(const Region&)>;

  explicit Driver(const cl_icd_dispatch& table) : table_(table) {}
  virtual ~Driver() = default;

  const cl_icd_dispatch& table() const { return table_; }

  /// Why this thread's last call failed.
  virtual Explanation explainFailure() const { return {}; }
  virtual std::optional<compiler::KernelInfo> describe(cl_kernel) const { return std::nullopt; }
  virtual FootprintFinder footprintFinderOf(cl_kernel) const { return nullptr; }
  virtual GapFinder gapFinderOf(cl_mem) const { return nullptr; }
  virtual GapFinder gapFinderOf(cl_context, const void* /*svmBlock*/) const { return nullptr; }
  /// The bytes of a memory object, if the device keeps them in the host's address space.
  virtual std::byte* contentsOf(cl_mem) const { return nullptr; }
  /// Failing that, fills whole words of a buffer that no command is using, before it returns. They still count as
  /// unwritten.
  virtual bool fillUnwritten(cl_command_queue, cl_mem, std::size_t /*offset*/, std::size_t /*sizeBytes*/,
                             std::uint32_t) const {
    return false;
  }
  /// What a read or a map of these bytes of the device's has reported. It is given only once.
  virtual std::optional<report::UnsetResult> takeUnsetResult(std::uint64_t /*address*/,
                                                             std::uint64_t /*sizeBytes*/) const {
    return std::nullopt;
  }
  virtual void afterExtension(const ExtensionCall&) const {}

private:
  const cl_icd_dispatch& table_;
};

/// A platform whose objects wrap those of `inner`. `driver` must never be destroyed.
cl_platform_id watchPlatform(cl_platform_id inner, const Driver& driver);

} // namespace clarify::watch
