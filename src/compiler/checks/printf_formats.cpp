#include "compiler/checks/printf_formats.hpp"

#include "compiler/checks/operand_test.hpp"
#include "compiler/checks/source_notes.hpp"

#include <llvm/Analysis/ValueTracking.h>

using namespace llvm;

namespace clarify::compiler {

void checkPrintfFormats(Kernel& kernel) {
  takeNotes(*kernel.function, Note::Kind::Printf, [&](const Note& note) {
    StringRef format;
    StringRef layout;
    if (getConstantStringInfo(note.operand(0)->stripPointerCasts(), format) && format.contains('%') &&
        getConstantStringInfo(note.operand(1)->stripPointerCasts(), layout))
      failWhere(kernel, {.kind = Site::Kind::Printf, .operation = format.str(), .operandType = layout.str()},
                *note.call, ConstantInt::getTrue(note.call->getContext()));
  });
}

} // namespace clarify::compiler
