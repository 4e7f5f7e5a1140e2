#include "compiler/jit/run_passes.hpp"

#include "compiler/jit/target.hpp"

#include <llvm/Analysis/LazyValueInfo.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/Scalar/IndVarSimplify.h>

using namespace llvm;

namespace clarify::compiler {

struct PassRunner::State {
  explicit State(TargetMachine& machine) : builder(&machine) {
    builder.registerPipelineParsingCallback(
        [](StringRef name, LoopPassManager& manager, ArrayRef<PassBuilder::PipelineElement>) {
          if (name == "indvars-keep-width")
            manager.addPass(IndVarSimplifyPass(/*WidenIndVars=*/false));
          return name == "indvars-keep-width";
        });
    builder.registerModuleAnalyses(modules);
    builder.registerCGSCCAnalyses(components);
    builder.registerFunctionAnalyses(functions);
    builder.registerLoopAnalyses(loops);
    builder.crossRegisterProxies(loops, functions, components, modules);
  }

  PassBuilder builder;
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
};

PassRunner::PassRunner(const Target& target) : state_(std::make_unique<State>(target.machine())) {}
PassRunner::~PassRunner() = default;

void PassRunner::run(Function& function, StringRef passes) {
  FunctionPassManager manager;
  if (Error error = state_->builder.parsePassPipeline(manager, passes))
    report_fatal_error(std::move(error));
  state_->functions.clear();
  manager.run(function, state_->functions);
  state_->functions.clear();
}

PassRunner::Analyses PassRunner::analyze(Function& function) {
  FunctionAnalysisManager& functions = state_->functions;
  functions.clear();
  return {functions.getResult<LoopAnalysis>(function), functions.getResult<ScalarEvolutionAnalysis>(function),
          functions.getResult<LazyValueAnalysis>(function)};
}

} // namespace clarify::compiler
