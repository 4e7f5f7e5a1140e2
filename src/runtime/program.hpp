#pragma once

#include "compiler/compiler.hpp"
#include "runtime/context.hpp"
#include "runtime/launch/launch.hpp"

#include <stdexcept>

namespace clarify::runtime {

/// The outcome of a program's last build, compilation or link. It never changes; the next one replaces it.
struct Build {
  cl_build_status status = CL_BUILD_NONE;
  bool optionsWereValid = true;
  std::string options;
  std::string frontEndLog;
  std::shared_ptr<const compiler::Module> module; ///< Null if there is no binary.
  std::shared_ptr<Executable> executable;         ///< Null unless kernels can be made.

  std::string log() const;
};

class Program final : public ContextObject {
public:
  enum class Origin : std::uint8_t { Source, Binary, Link };

  /// The program cannot be built now. The message says why.
  struct Busy : std::runtime_error {
    using std::runtime_error::runtime_error;
  };

  Program(Context& context, std::string source);
  Program(Context& context, compiler::Module binary);
  /// Links `inputs`.
  Program(Context& context, std::span<const compiler::Module* const> inputs, const std::string& options);

  Origin origin() const { return origin_; }
  const std::string& source() const { return source_; }
  std::shared_ptr<const Build> lastBuild() const;

  /// These throw Busy.
  std::shared_ptr<const Build> build(const std::string& options);
  std::shared_ptr<const Build> compile(const std::string& options, std::vector<compiler::SourceFile> headers);

  /// While a kernel is attached, the program is not built again.
  void attachKernel() { ++attachedKernels_; }
  void detachKernel() { --attachedKernels_; }

private:
  Program(Context& context, Origin origin);

  std::shared_ptr<const Build> replaceBuild(const std::string& options,
                                            const std::function<compiler::BuildResult()>& makeResult);

  Origin origin_;
  unsigned number_;
  std::string source_;
  std::shared_ptr<const compiler::Module> binary_;
  std::atomic<unsigned> attachedKernels_ = 0;
  mutable std::mutex mutex_;
  std::shared_ptr<const Build> build_ = std::make_shared<Build>();
};

} // namespace clarify::runtime
