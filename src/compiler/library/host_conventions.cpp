#include "compiler/library/host_conventions.hpp"

#include <llvm/IR/AttributeMask.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

namespace clarify::compiler {

void useHostConventions(llvm::Module& module) {
  llvm::AttributeMask unwanted;
  for (const auto kind : {llvm::Attribute::OptimizeNone, llvm::Attribute::NoInline, llvm::Attribute::NoDuplicate})
    unwanted.addAttribute(kind);
  for (const char* name : {"target-cpu", "target-features", "frame-pointer", "denormal-fp-math", "denormal-fp-math-f32",
                           "stack-protector-buffer-size", "uniform-work-group-size", "no-jump-tables", "no-builtins"})
    unwanted.addAttribute(name);

  for (llvm::GlobalObject& object : module.global_objects())
    object.setSection("");
  for (llvm::Function& function : module) {
    function.setCallingConv(llvm::CallingConv::C);
    function.removeFnAttrs(unwanted);
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) {
        call->setCallingConv(llvm::CallingConv::C);
        call->removeFnAttrs(unwanted);
      }
    }
  }
}

} // namespace clarify::compiler
