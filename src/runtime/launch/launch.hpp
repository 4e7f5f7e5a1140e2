#pragma once

#include "builtins/image_view.h"
#include "compiler/device_limits.hpp"
#include "compiler/module.hpp"
#include "report/finding.hpp"

#include <array>
#include <cstddef>
#include <memory>
#include <string>
#include <variant>
#include <vector>

namespace clarify::runtime {

class BufferShadow;

/// A scalar, vector or struct.
struct ValueArgument {
  std::string bytes;
};

/// A buffer, a sub-buffer or an SVM pointer. All zeros is the null pointer.
struct MemoryArgument {
  std::byte* base = nullptr;
  std::uint64_t sizeBytes = 0;
  std::uint64_t offsetBytes = 0; ///< From `base` to where an SVM pointer points.
  bool readable = true;
  bool writable = true;
  report::CallSite created = report::CallSite::Unknown;
  BufferShadow* shadow = nullptr; ///< Null if what is initialised is not followed.
};

struct LocalArgument {
  std::uint64_t sizeBytes = 0;
};

struct SamplerArgument {
  std::uint32_t bits = 0; ///< SamplerBits
};

using Argument = std::variant<ValueArgument, MemoryArgument, LocalArgument, ImageView, SamplerArgument>;

using Size3 = std::array<std::uint64_t, 3>;

/// Unused dimensions have size 1. The local size need not divide the global size.
struct NdRange {
  unsigned dimensions = 1;
  Size3 offset{0, 0, 0};
  Size3 global{1, 1, 1};
  Size3 local{1, 1, 1};
  unsigned subGroupSize = limits::subGroupSize;
};

/// The local size for a launch that gives none. It divides `global`.
Size3 chooseLocalSize(const Size3& global);
/// Every local size of at most `mostItems` work-items that divides `global`.
std::vector<Size3> uniformLocalSizes(const Size3& global, std::uint64_t mostItems);

/// A validated launch. Whoever enqueues it keeps the memory alive.
struct Launch {
  unsigned kernelIndex = 0;
  NdRange range;
  std::vector<Argument> arguments;
  /// The SVM blocks that the kernel may reach through pointers in memory.
  std::vector<MemoryArgument> indirect;
  report::CallSite callSite = report::CallSite::Unknown;
  bool plain = false;  ///< Takes the plain path.
  bool silent = false; ///< What it prints is dropped.
};

/// A built program on the device: its variables, and its kernels' code for each kind of launch so far. Thread-safe.
class Executable {
public:
  /// Reports call its source "<program `number`>".
  Executable(std::shared_ptr<const compiler::Module> module, unsigned number);
  ~Executable();

  /// The build log's lines on vectorisation. Costly the first time, so ask only when the log is wanted.
  std::string vectorizationLog();

  /// Runs the launch on this thread and the workers, prints its printf output and submits its findings. Throws
  /// std::bad_alloc, or std::runtime_error with the reason, if it could not run to its end.
  void run(const Launch& launch);

private:
  struct State;
  std::unique_ptr<State> state_;
};

} // namespace clarify::runtime
