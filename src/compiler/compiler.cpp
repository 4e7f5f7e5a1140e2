#include "compiler/compiler.hpp"

#include "compiler/footprint.hpp"
#include "compiler/frontend/frontend.hpp"
#include "compiler/frontend/sheltered_run.hpp"
#include "compiler/jit/loader.hpp"
#include "compiler/pipeline.hpp"
#include "compiler/probes/probes.hpp"

namespace clarify::compiler {
namespace {

class LlvmCompiler final : public Compiler {
public:
  BuildResult compile(const CompileRequest& request) noexcept override { return compileSource(request); }

  BuildResult link(std::span<const Module* const> inputs, const std::string& options) noexcept override {
    return linkModules(inputs, options);
  }

  std::string describeVectorization(const Module& executable) noexcept override {
    std::string log;
    runSheltered([&] {
      for (unsigned index = 0; index < executable.kernels.size(); ++index)
        log += compiler::describeVectorization(executable, index);
    });
    return log;
  }

  KernelCode generate(const Module& executable, const Specialization& specialization, bool mayDraft,
                      const std::function<bool(const KernelCode&)>& isOfUse) noexcept override {
    KernelCode code;
    if (!runSheltered([&] { code = generateKernel(executable, specialization, mayDraft, isOfUse); }))
      code.error = "Clarify's compiler crashed on this kernel, which is a bug in Clarify";
    return code;
  }

  std::unique_ptr<LoadedKernel> load(const KernelCode& code, std::string& error) noexcept override {
    return loadObject(code.object, error);
  }

  Footprint findFootprint(const Module& executable, unsigned kernelIndex, const LaunchShape& shape) noexcept override {
    Footprint footprint;
    runSheltered([&] { footprint = compiler::findFootprint(executable, kernelIndex, shape); });
    return footprint;
  }

  std::optional<KernelAnalysis> analyze(const Module& executable, unsigned kernelIndex) noexcept override {
    std::optional<KernelAnalysis> analysis;
    runSheltered([&] { analysis = analyzeKernel(executable, kernelIndex); });
    return analysis;
  }

  std::optional<Probe> makeProbe(const Module& executable, const ProbeRequest& request) noexcept override {
    std::optional<Probe> probe;
    runSheltered([&] { probe = compiler::makeProbe(executable, request); });
    return probe;
  }
};

} // namespace
} // namespace clarify::compiler

clarify::compiler::Compiler* clarifyCompiler() {
  static clarify::compiler::LlvmCompiler compiler;
  return &compiler;
}
