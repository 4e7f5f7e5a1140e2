#include "compiler/inspect/markers.hpp"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

namespace clarify::compiler {

SmallVector<CallInst*> markersIn(BasicBlock& block, StringRef name) {
  const Function* marker = block.getModule()->getFunction(name);
  SmallVector<CallInst*> calls;
  for (Instruction& instruction : block)
    if (auto* call = dyn_cast<CallInst>(&instruction); call && call->getCalledOperand() == marker)
      calls.push_back(call);
  return calls;
}

Value* inspectionFrame(const Kernel& kernel, IRBuilderBase& builder) {
  return loadField(builder, kernel.input(Input::Worker), offsetof(WorkerFrame, inspection), builder.getPtrTy());
}

Value* callInspector(const Kernel& kernel, IRBuilderBase& builder, std::uint64_t fieldOffsetBytes, Type* result,
                     ArrayRef<Value*> operands) {
  Value* callee = loadField(builder, inspectionFrame(kernel, builder), fieldOffsetBytes, builder.getPtrTy());
  return builder.CreateCall(FunctionType::get(result, map_to_vector(operands, std::mem_fn(&Value::getType)), false),
                            callee, operands);
}

Value* callWorkItemFunction(IRBuilderBase& builder, StringRef name, unsigned dimension) {
  return builder.CreateCall(builder.GetInsertBlock()->getModule()->getOrInsertFunction(
                                ("__clarify_" + name).str(), builder.getInt64Ty(), builder.getInt32Ty()),
                            builder.getInt32(dimension));
}

Value* hasGlobalId(IRBuilderBase& builder, const Size3& id) {
  SmallVector<Value*> matches;
  for (unsigned d = 0; d < id.size(); ++d)
    matches.push_back(builder.CreateICmpEQ(callWorkItemFunction(builder, "global_id", d), builder.getInt64(id[d])));
  return builder.CreateAnd(matches);
}

DIVariable* variableAt(Value* storage) {
  if (auto* global = dyn_cast<GlobalVariable>(storage)) {
    SmallVector<DIGlobalVariableExpression*, 1> declared;
    global->getDebugInfo(declared);
    return declared.empty() ? nullptr : declared.front()->getVariable();
  }
  const auto declared = findDVRDeclares(storage);
  return declared.empty() ? nullptr : declared.front()->getVariable();
}

SmallVector<Declaration> findDeclarations(Function& function) {
  SmallVector<Declaration> found;
  for (Instruction& instruction : instructions(function))
    for (DbgVariableRecord& record : filterDbgVars(instruction.getDbgRecordRange())) {
      Value* address =
          record.isDbgDeclare() && record.getAddress() ? record.getAddress()->stripPointerCasts() : nullptr;
      if (!isa_and_present<AllocaInst, Argument>(address))
        continue;
      const bool staysInMemory = isa<Argument>(address) || !isAllocaPromotable(cast<AllocaInst>(address));
      found.push_back({address, record.getVariable(), record.getDebugLoc(), staysInMemory});
    }
  return found;
}

} // namespace clarify::compiler
