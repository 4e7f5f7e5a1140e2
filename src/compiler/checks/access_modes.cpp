#include "compiler/checks/access_modes.hpp"

#include "compiler/analysis/pointer_origins.hpp"
#include "compiler/checks/memory_uses.hpp"
#include "compiler/checks/operand_test.hpp"

using namespace llvm;

namespace clarify::compiler {

void checkAccessModes(Kernel& kernel) {
  Function& function = *kernel.function;
  IntegerType* integer = Type::getInt32Ty(function.getContext());
  for (const bool writes : {true, false}) {
    const auto forbids = [&](const ParameterFacts& facts) { return writes ? facts.readOnly : facts.writeOnly; };
    if (none_of(kernel.launch.parameters, forbids))
      continue;
    // The parameter's index plus one, or zero.
    const auto forbidding = [&](Value* root) {
      const std::optional<unsigned> index = kernel.parameterIndex(root);
      return index && forbids(kernel.launch.parameters[*index]) ? *index + 1 : 0;
    };
    PointerOrigins origins;
    PointerCompanion parameters(function, integer,
                                [&](Value* root) { return ConstantInt::get(integer, forbidding(root)); });
    for (const MemoryUse& use : findMemoryUses(function))
      if ((writes ? use.writes : use.reads) && any_of(origins.roots(use.address), forbidding))
        requireBelow(kernel, {.kind = Site::Kind::AccessMode, .writes = writes}, use.place(), *use.instruction,
                     parameters.of(use.address), ConstantInt::get(integer, 1), ConstantInt::get(integer, 0));
  }
}

} // namespace clarify::compiler
