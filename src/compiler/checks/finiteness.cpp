#include "compiler/checks/finiteness.hpp"

#include "compiler/checks/operand_test.hpp"
#include "compiler/checks/source_notes.hpp"
#include "compiler/primitives.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>

using namespace llvm;

namespace clarify::compiler {
namespace {

/// The operands of a whole run stay alive to its end.
constexpr std::size_t longestRun = 12;

Value* isNonFinite(IRBuilder<>& builder, Value* value) {
  return builder.CreateFCmpUEQ(builder.CreateUnaryIntrinsic(Intrinsic::fabs, value),
                               ConstantFP::getInfinity(value->getType()));
}

void testOperation(Kernel& kernel, const Note& note, Instruction& before) {
  note.call->moveBefore(before.getIterator());
  IRBuilder<> builder(note.call);
  SmallVector<Value*> operands(drop_begin(note.call->args()));
  // A built-in that is given vectors is geometric, and mixes their components.
  const bool mixes = isAlpha(note.operation.front()) && !note.operation.starts_with("convert") &&
                     any_of(operands, [](Value* operand) { return operand->getType()->isVectorTy(); });
  const auto where = [&](Value* value) {
    Value* components = isNonFinite(builder, value);
    return mixes ? anyComponent(builder, components) : components;
  };
  Value* fails = where(note.operand(0));
  for (Value* operand : operands)
    fails = builder.CreateAnd(fails, builder.CreateNot(where(operand)));
  failWhere(kernel, note.site(Site::Kind::NonFinite), *note.call, fails, mixes ? ArrayRef<Value*>() : operands);
}

void testRun(Kernel& kernel, ArrayRef<Note> run) {
  SmallSetVector<Value*, 4> ends;
  for (const Note& note : run) {
    const unsigned passedOn = isAlpha(note.operation.front()) ? 0
                              : note.operation == "/"         ? 1
                                                              : note.call->arg_size() - 1;
    for (unsigned i = 1; i <= passedOn; ++i)
      ends.remove(note.operand(i));
    ends.insert(note.operand(0));
  }
  IRBuilder<> builder(run.back().call);
  Value* any = builder.getFalse();
  for (Value* end : ends)
    any = builder.CreateOr(anyComponent(builder, isNonFinite(builder, end)), any);
  Instruction* cold = onlyIf(builder.CreateFreeze(any), *run.back().call);
  for (const Note& note : run)
    testOperation(kernel, note, *cold);
}

bool followsClosely(const Instruction& earlier, const Instruction& later) {
  return earlier.getParent() == later.getParent() &&
         std::none_of(earlier.getIterator(), later.getIterator(),
                      [](const Instruction& between) { return primitiveOf(&between) == Primitive::Barrier; });
}

} // namespace

void checkFiniteness(Kernel& kernel) {
  const SmallVector<Note> notes = findNotes(*kernel.function, Note::Kind::Floating);
  // From the last run back, so that splitting a block moves only a short tail.
  for (ArrayRef<Note> rest = notes; !rest.empty();) {
    std::size_t length = 1;
    while (length < std::min(longestRun, rest.size()) &&
           followsClosely(*rest[rest.size() - length - 1].call, *rest[rest.size() - length].call))
      ++length;
    testRun(kernel, rest.take_back(length));
    rest = rest.drop_back(length);
  }
  for (const Note& note : notes)
    note.call->eraseFromParent();
}

} // namespace clarify::compiler
