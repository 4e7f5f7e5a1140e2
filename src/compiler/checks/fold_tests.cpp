#include "compiler/checks/fold_tests.hpp"

#include "compiler/primitives.hpp"

#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/Analysis/LazyValueInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>

using namespace llvm;

namespace clarify::compiler {
namespace {

void removePassingTests(Function& function, function_ref<bool(CallInst&, const APInt& limit)> passes) {
  SmallVector<CallInst*> proved;
  for (CallInst* test : findCalls(function, Primitive::Test))
    if (auto* limit = dyn_cast<ConstantInt>(test->getArgOperand(2)); limit && passes(*test, limit->getValue()))
      proved.push_back(test);
  for (CallInst* test : proved) {
    replaceAndRecursivelySimplify(test, ConstantInt::getTrue(function.getContext()));
    test->eraseFromParent();
  }
  for (CallInst* guard : findCalls(function, Primitive::Guard))
    if (guard->getArgOperand(1) == ConstantInt::getTrue(function.getContext()))
      replaceAndErase(guard, guard->getArgOperand(0));
}

} // namespace

void foldConstantTests(Function& function) {
  removePassingTests(function, [](CallInst& test, const APInt& limit) {
    auto* value = dyn_cast<ConstantInt>(test.getArgOperand(1));
    return value && value->getValue().ult(limit);
  });
}

void proveTests(Function& function, const PassRunner::Analyses& analyses) {
  removePassingTests(function, [&](CallInst& test, const APInt& limit) {
    Value* value = test.getArgOperand(1);
    return analyses.evolution.getUnsignedRangeMax(analyses.evolution.getSCEV(value)).ult(limit) ||
           analyses.values.getConstantRange(value, &test, /*UndefAllowed=*/false).getUnsignedMax().ult(limit);
  });
}

} // namespace clarify::compiler
