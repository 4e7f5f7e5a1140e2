/// The built-ins whose vector forms are not their scalar forms for each component.
#include "compiler/library/expansions.hpp"

#include <llvm/ADT/StringSwitch.h>

namespace clarify::compiler {
namespace {

using llvm::Value;

Value* expandSelect(BuiltInCall& call) {
  Value* selector = call.argument(2);
  Value* condition =
      selector->getType()->isVectorTy() ? call.builder.CreateIsNeg(selector) : call.builder.CreateIsNotNull(selector);
  return call.builder.CreateSelect(condition, call.argument(1), call.argument(0));
}

template <llvm::Instruction::BinaryOps Combine> Value* expandSignTest(BuiltInCall& call) {
  llvm::IRBuilder<>& builder = call.builder;
  Value* signs = builder.CreateIsNeg(call.argument(0));
  Value* result = signs->getType()->isVectorTy() ? builder.CreateExtractElement(signs, std::uint64_t{0}) : signs;
  for (unsigned i = 1; i < widthOf(signs->getType()); ++i)
    result = builder.CreateBinOp(Combine, result, builder.CreateExtractElement(signs, i));
  return builder.CreateZExt(result, call.resultType());
}

/// `shuffle(x, mask)` and `shuffle2(x, y, mask)`
Value* expandShuffle(BuiltInCall& call) {
  llvm::IRBuilder<>& builder = call.builder;
  const bool hasTwoInputs = call.instruction.arg_size() == 3;
  const unsigned inputWidth = widthOf(call.argument(0)->getType());
  Value* result = llvm::PoisonValue::get(call.resultType());
  for (unsigned i = 0; i < widthOf(call.resultType()); ++i) {
    Value* selector = builder.CreateExtractElement(call.argument(hasTwoInputs ? 2 : 1), i);
    Value* index = builder.CreateAnd(selector, inputWidth - 1);
    Value* element = builder.CreateExtractElement(call.argument(0), index);
    if (hasTwoInputs)
      element = builder.CreateSelect(builder.CreateIsNotNull(builder.CreateAnd(selector, inputWidth)),
                                     builder.CreateExtractElement(call.argument(1), index), element);
    result = builder.CreateInsertElement(result, element, i);
  }
  return result;
}

} // namespace

Expansion findVectorOperation(llvm::StringRef name) {
  return llvm::StringSwitch<Expansion>(name)
      .Case("select", expandSelect)
      .Case("any", expandSignTest<llvm::Instruction::Or>)
      .Case("all", expandSignTest<llvm::Instruction::And>)
      .Cases({"shuffle", "shuffle2"}, expandShuffle)
      .Default(nullptr);
}

} // namespace clarify::compiler
