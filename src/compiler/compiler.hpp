#pragma once

#include "compiler/dialect.hpp"
#include "compiler/module.hpp"

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace clarify::compiler {

struct Footprint;
struct KernelAnalysis;
struct KernelCode;
struct LaunchShape;
struct Probe;
struct ProbeRequest;
struct Specialization;
class LoadedKernel;

struct CompileRequest {
  std::string source;
  std::string options;             ///< As the user wrote them.
  std::vector<SourceFile> headers; ///< The embedded headers of `clCompileProgram`.
  bool link = true;                ///< Make an executable, as `clBuildProgram` does, rather than an object.
  bool sealed = false;             ///< No file on disk can be read.
  Dialect dialect{};
};

struct BuildResult {
  enum class Status : std::uint8_t { Success, InvalidOptions, Failure };

  Status status = Status::Failure;
  std::string log;
  Module module;
  /// False when the result depends on more than the request: a header on disk, or `__TIME__` and its kin.
  bool cacheable = false;
};

/// The boundary of the compiler library, which alone knows LLVM. Thread-safe; no exception crosses it.
class Compiler {
public:
  virtual BuildResult compile(const CompileRequest& request) noexcept = 0;
  virtual BuildResult link(std::span<const Module* const> inputs, const std::string& options) noexcept = 0;

  /// A line per kernel for the build log: how widely it is vectorised, or which line prevents that.
  virtual std::string describeVectorization(const Module& executable) noexcept = 0;
  /// With `mayDraft`, a very large kernel is compiled quickly rather than well. `isOfUse` is shown what the code
  /// will assume; if it declines, that is all of the result.
  virtual KernelCode generate(const Module& executable, const Specialization& specialization, bool mayDraft,
                              const std::function<bool(const KernelCode&)>& isOfUse) noexcept = 0;
  /// Null, with the reason in `error`, if the code cannot be loaded.
  virtual std::unique_ptr<LoadedKernel> load(const KernelCode& code, std::string& error) noexcept = 0;

  /// See footprint.hpp.
  virtual Footprint findFootprint(const Module& executable, unsigned kernelIndex,
                                  const LaunchShape& shape) noexcept = 0;

  /// For a comparison: see probe.hpp. Each gives nothing for a kernel that is too large.
  virtual std::optional<KernelAnalysis> analyze(const Module& executable, unsigned kernelIndex) noexcept = 0;
  virtual std::optional<Probe> makeProbe(const Module& executable, const ProbeRequest& request) noexcept = 0;

protected:
  ~Compiler() = default;
};

} // namespace clarify::compiler

/// The library's one exported symbol.
extern "C" [[gnu::visibility("default")]] clarify::compiler::Compiler* clarifyCompiler();
