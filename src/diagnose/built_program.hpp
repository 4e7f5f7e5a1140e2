#pragma once

#include "capture/records.hpp"
#include "compiler/probe.hpp"
#include "devices/description.hpp"
#include "runtime/launch/launch.hpp"

#include <map>

namespace clarify::diagnose {

/// A recorded program, built for our device as the vendor's compiler saw it. It reads no file.
class BuiltProgram {
public:
  struct RunnableProbe {
    runtime::Executable executable;
    std::vector<compiler::SourcePlace> stores;
  };

  /// What earlier launches have shown of one of a kernel's outputs: see latitude.hpp.
  struct Experience {
    bool hadLatitude = false;
    double cancellation = 0;
  };

  /// Each of these is made when it is first asked for. They throw Unjudgeable.
  class Kernel {
  public:
    Kernel(const BuiltProgram& program, unsigned index) : program_(program), index_(index) {}

    unsigned index() const { return index_; }
    const compiler::KernelInfo& info() const { return program_.module_->kernels[index_]; }
    const compiler::KernelAnalysis& analysis();
    RunnableProbe& probe(compiler::ProbeKind kind);
    bool usesSubGroups() { return program_.mentionsSubGroups_ && analysis().usesSubGroups; }

    std::map<std::size_t, Experience> experience; ///< By parameter.
    bool isAccused = false;

  private:
    const BuiltProgram& program_;
    unsigned index_;
    std::optional<compiler::KernelAnalysis> analysis_;
    std::map<compiler::ProbeKind, std::unique_ptr<RunnableProbe>> probes_;
  };

  /// Throws Unjudgeable.
  BuiltProgram(const capture::Program& program, const capture::Device& device);

  /// Throws Unjudgeable.
  Kernel& kernel(const std::string& name);
  runtime::Executable& executable() { return *executable_; }
  const devices::Description& device() const { return device_; }
  compiler::MathPermissions math() const { return math_; }
  bool hasVariables() const { return module_->programDataBytes > 0; }
  /// Such as `__TIME__`, which the replay does not take on.
  bool usesCompilersValues() const { return usesCompilersValues_; }
  report::Location locate(const compiler::SourcePlace& place, std::string role, std::string label) const;

private:
  devices::Description device_;
  unsigned number_ = 0;
  compiler::MathPermissions math_;
  std::shared_ptr<const compiler::Module> module_;
  bool mentionsSubGroups_ = false;
  bool usesCompilersValues_ = false;
  std::unique_ptr<runtime::Executable> executable_;
  std::map<std::string, Kernel> kernels_;
};

} // namespace clarify::diagnose
