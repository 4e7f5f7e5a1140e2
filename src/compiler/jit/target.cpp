#include "compiler/jit/target.hpp"

#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/SubtargetFeature.h>

#include <cstdlib>
#include <mutex>

using namespace llvm;

namespace clarify::compiler {
namespace {

std::unique_ptr<TargetMachine> createMachine(bool optimize) {
  static std::once_flag registered;
  std::call_once(registered, [] {
    InitializeNativeTarget();
    InitializeNativeTargetAsmPrinter();
  });

  static const char* const forcedCpu = std::getenv("CLARIFY_CPU");
  static const std::string hostFeatures = [] {
    SubtargetFeatures features;
    for (const auto& feature : sys::getHostCPUFeatures())
      features.AddFeature(feature.getKey(), feature.getValue());
    return features.getString();
  }();

  const Triple triple(sys::getProcessTriple());
  std::string error;
  TargetOptions options;
  options.AllowFPOpFusion = FPOpFusion::Standard;
  return std::unique_ptr<TargetMachine>(TargetRegistry::lookupTarget(triple, error)
                                            ->createTargetMachine(triple, forcedCpu ? forcedCpu : sys::getHostCPUName(),
                                                                  forcedCpu ? "" : hostFeatures, options, Reloc::PIC_,
                                                                  CodeModel::Small,
                                                                  optimize ? CodeGenOptLevel::Default
                                                                           : CodeGenOptLevel::None));
}

} // namespace

Target::Target(bool optimize) : machine_(createMachine(optimize)) {
  LLVMContext context;
  llvm::Module module("probe", context);
  module.setDataLayout(machine_->createDataLayout());
  Function* probe =
      Function::Create(FunctionType::get(Type::getVoidTy(context), false), Function::ExternalLinkage, "probe", module);
  configure(*probe);
  const TargetTransformInfo costs = machine_->getTargetTransformInfo(*probe);

  lanes_ = std::clamp<unsigned>(costs.getRegisterBitWidth(TargetTransformInfo::RGK_FixedWidthVector) / 32, 4, 16);
  vectorRegisters_ = costs.getNumberOfRegisters(costs.getRegisterClassForType(true));
  const auto vectorOf = [&](unsigned bits) { return FixedVectorType::get(IntegerType::get(context, bits), lanes_); };
  maskRegisters_ = costs.isTypeLegal(vectorOf(1));
  gather_ = costs.isLegalMaskedGather(vectorOf(32), Align(4));
  for (unsigned bytes = 4; bytes > 0 && costs.isLegalMaskedLoad(vectorOf(bytes * 8), Align(1), 0); bytes /= 2)
    smallestMaskedBytes_ = bytes;
}

Target::~Target() = default;

void Target::configure(Function& function) {
  function.addFnAttr("prefer-vector-width", "512");
  function.addFnAttr("min-legal-vector-width", "512");
  function.addFnAttr("no-builtins");
  function.setDoesNotThrow();
}

std::string Target::emit(llvm::Module& module) const {
  SmallString<0> object;
  raw_svector_ostream out(object);
  legacy::PassManager passes;
  machine_->addPassesToEmitFile(passes, out, nullptr, CodeGenFileType::ObjectFile);
  passes.run(module);
  return std::string(object);
}

} // namespace clarify::compiler
