#include "compiler/probes/probes.hpp"

#include "compiler/jit/run_passes.hpp"
#include "compiler/jit/target.hpp"
#include "compiler/library/flush_denormals.hpp"
#include "compiler/library/narrow_components.hpp"
#include "compiler/library/opaque_types.hpp"
#include "compiler/prepare/inline_calls.hpp"
#include "compiler/probes/dependence.hpp"
#include "compiler/probes/disturb.hpp"
#include "compiler/probes/element_types.hpp"
#include "compiler/probes/exploit_overflow.hpp"
#include "compiler/probes/stores.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace clarify::compiler {
namespace {

/// The kernel, with the program's other functions inlined into it and then removed.
std::unique_ptr<llvm::Module> isolate(const Module& executable, const KernelInfo& info, LLVMContext& context) {
  std::unique_ptr<llvm::Module> module = cantFail(parseBitcodeFile({executable.bitcode, info.name}, context));
  replaceOpaqueTypes(*module);
  for (Function& function : *module)
    narrowComponentAccesses(function);
  Function& kernel = *module->getFunction(info.name);
  if (!inlineCalls(kernel, false))
    return nullptr;
  for (Function& function : *module)
    if (&function != &kernel)
      function.deleteBody();
  for (Function& function : make_early_inc_range(*module))
    if (&function != &kernel && function.use_empty())
      function.eraseFromParent();
  return module;
}

Function& addParameter(Function& kernel, AddressSpace space) {
  SmallVector<Type*> types(kernel.getFunctionType()->params());
  types.push_back(PointerType::get(kernel.getContext(), static_cast<unsigned>(space)));
  Function* longer = Function::Create(FunctionType::get(kernel.getReturnType(), types, false), kernel.getLinkage(), "",
                                      kernel.getParent());
  longer->takeName(&kernel);
  longer->copyAttributesFrom(&kernel);
  longer->setSubprogram(kernel.getSubprogram());
  longer->splice(longer->begin(), &kernel);
  for (Argument& argument : kernel.args())
    argument.replaceAllUsesWith(longer->getArg(argument.getArgNo()));
  kernel.eraseFromParent();
  return *longer;
}

bool computesFloats(const Instruction& instruction) {
  const auto isFloat = [](const Value* value) { return value->getType()->isFPOrFPVectorTy(); };
  return isa<BinaryOperator, FCmpInst, CallInst, FPTruncInst, FPExtInst>(instruction) &&
         (isFloat(&instruction) || any_of(instruction.operands(), isFloat));
}

} // namespace

std::optional<KernelAnalysis> analyzeKernel(const Module& executable, unsigned kernelIndex) {
  const KernelInfo& info = executable.kernels[kernelIndex];
  LLVMContext context;
  const std::unique_ptr<llvm::Module> module = isolate(executable, info, context);
  if (!module)
    return std::nullopt;
  Function& kernel = *module->getFunction(info.name);
  const Target target;
  PassRunner(target).run(kernel, "sroa,adce");

  KernelAnalysis analysis{.outputs = std::vector<Output>(info.parameters.size() + 1),
                          .computesFloats = any_of(instructions(kernel), computesFloats)};
  if (const DISubprogram* source = kernel.getSubprogram())
    analysis.start = {source->getFilename().str(), source->getLine()};
  const std::vector<std::vector<Store>> stores = storesByOutput(kernel);
  for (std::size_t index = 0; index < stores.size(); ++index) {
    if (index < info.parameters.size() && info.parameters[index].kind == ParameterKind::Pointer)
      analysis.outputs[index].element = elementTypeOf(*kernel.getArg(index), info.parameters[index], stores[index]);
    for (const Store& store : stores[index])
      analysis.outputs[index].stores.push_back(placeOf(store.instruction->getDebugLoc()));
  }
  findDependences(kernel, analysis);
  return analysis;
}

std::optional<Probe> makeProbe(const Module& executable, const ProbeRequest& request) {
  KernelInfo info = executable.kernels[request.kernelIndex];
  LLVMContext context;
  const std::unique_ptr<llvm::Module> module = isolate(executable, info, context);
  if (!module)
    return std::nullopt;

  Probe probe;
  const bool traces = request.kind == ProbeKind::Trace;
  const AddressSpace space = traces ? AddressSpace::Global : AddressSpace::Constant;
  Function& kernel = addParameter(*module->getFunction(info.name), space);
  if (traces)
    probe.stores = traceStores(kernel);
  else if (request.kind == ProbeKind::Overflow)
    exploitOverflow(kernel);
  else
    disturb(kernel, request.math, request.kind == ProbeKind::FullNoise);
  if (request.kind == ProbeKind::FullNoise)
    forbidFlushing(*module);

  info.parameters.push_back({.name = "probe", .kind = ParameterKind::Pointer, .space = space});
  probe.module = {.kind = Module::Kind::Executable, .kernels = {std::move(info)}};
  raw_string_ostream bitcode(probe.module.bitcode);
  WriteBitcodeToFile(*module, bitcode);
  return probe;
}

} // namespace clarify::compiler
