#include "compiler/jit/target.hpp"

#include "compiler/device_limits.hpp"

#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/SubtargetFeature.h>

#include <cstdlib>
#include <mutex>

using namespace llvm;

namespace clarify::compiler {
namespace {

std::unique_ptr<TargetMachine> createMachine() {
  static std::once_flag registered;
  std::call_once(registered, [] {
    InitializeNativeTarget();
    InitializeNativeTargetAsmPrinter();
    // This LLVM is ours alone. By default the register allocator may take minutes on a kernel with thousands of blocks,
    // and a second scheduler takes a tenth of the time for what the CPU does anyway.
    cl::getRegisteredOptions()["disable-post-ra"]->addOccurrence(0, "", "true");
    cl::getRegisteredOptions()["grow-region-complexity-budget"]->addOccurrence(0, "", "500");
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
  const llvm::Target* target = TargetRegistry::lookupTarget(triple, error);
  return std::unique_ptr<TargetMachine>(
      target->createTargetMachine(triple, forcedCpu ? forcedCpu : sys::getHostCPUName(), forcedCpu ? "" : hostFeatures,
                                  options, Reloc::PIC_, CodeModel::Small));
}

/// Keeps the back end's complaint, which LLVM would print, or end the process for.
struct ComplaintHandler final : DiagnosticHandler {
  explicit ComplaintHandler(std::string& complaint) : complaint(complaint) {}

  bool handleDiagnostics(const DiagnosticInfo& diagnostic) override {
    if (diagnostic.getSeverity() == DS_Error || diagnostic.getKind() == DK_StackSize) {
      raw_string_ostream out(complaint);
      DiagnosticPrinterRawOStream printer(out);
      diagnostic.print(printer);
    }
    return true;
  }

  std::string& complaint;
};

} // namespace

Target::Target() : machine_(createMachine()) {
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

bool Target::permutesLanes() const { return machine_->getMCSubtargetInfo()->checkFeatures("+avx2"); }

void Target::configure(Function& function) {
  function.addFnAttr("prefer-vector-width", "512");
  function.addFnAttr("min-legal-vector-width", "512");
  function.addFnAttr("no-builtins");
  function.setDoesNotThrow();
}

Expected<std::string> Target::emit(Function& function, bool optimize) const {
  std::string complaint;
  function.getContext().setDiagnosticHandler(std::make_unique<ComplaintHandler>(complaint));
  function.addFnAttr("warn-stack-size", std::to_string(limits::stackBytes));
  machine_->setOptLevel(optimize ? CodeGenOptLevel::Default : CodeGenOptLevel::None);

  SmallString<0> object;
  raw_svector_ostream out(object);
  legacy::PassManager passes;
  machine_->addPassesToEmitFile(passes, out, nullptr, CodeGenFileType::ObjectFile);
  passes.run(*function.getParent());
  if (!complaint.empty())
    return createStringError(complaint);
  return std::string(object);
}

} // namespace clarify::compiler
