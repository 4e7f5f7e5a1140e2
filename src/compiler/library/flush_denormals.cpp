#include "compiler/library/flush_denormals.hpp"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicsX86.h>

namespace clarify::compiler {
namespace {

constexpr const char* flagName = "clarify.flush-denormals";

/// In x86's MXCSR register. Its bit for operands stays clear: built-ins test those by their bits and by comparison,
/// and would get two answers.
constexpr unsigned flushToZero = 0x8000;

bool mayFlush(const llvm::Module& program) {
  const auto* flag = llvm::mdconst::extract_or_null<llvm::ConstantInt>(program.getModuleFlag(flagName));
  return flag && flag->isOne() && program.getTargetTriple().isX86();
}

} // namespace

void permitFlushing(llvm::Module& program) { program.addModuleFlag(llvm::Module::Min, flagName, 1); }

void forbidFlushing(llvm::Module& program) { program.setModuleFlag(llvm::Module::Min, flagName, 0U); }

void flushDenormals(llvm::Function& entry) {
  if (!mayFlush(*entry.getParent()))
    return;
  llvm::Function* outer = llvm::Function::Create(entry.getFunctionType(), entry.getLinkage(), "", entry.getParent());
  outer->takeName(&entry);
  outer->setDoesNotThrow();
  entry.setName("flushing");
  entry.setLinkage(llvm::GlobalValue::InternalLinkage);

  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(entry.getContext(), "", outer));
  llvm::Value* saved = builder.CreateAlloca(builder.getInt32Ty());
  llvm::Value* flushing = builder.CreateAlloca(builder.getInt32Ty());
  builder.CreateIntrinsic(llvm::Intrinsic::x86_sse_stmxcsr, {saved});
  llvm::Value* mode = builder.CreateLoad(builder.getInt32Ty(), saved);
  builder.CreateStore(builder.CreateOr(mode, flushToZero), flushing);
  builder.CreateIntrinsic(llvm::Intrinsic::x86_sse_ldmxcsr, {flushing});
  builder.CreateCall(&entry, llvm::to_vector_of<llvm::Value*>(llvm::make_pointer_range(outer->args())));
  builder.CreateIntrinsic(llvm::Intrinsic::x86_sse_ldmxcsr, {saved});
  builder.CreateRetVoid();
}

} // namespace clarify::compiler
