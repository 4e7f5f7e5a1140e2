/// `to_global`, `to_local`, `to_private` and `get_fence`, which ask where a generic pointer points.
#include "compiler/library/expansions.hpp"
#include "compiler/module.hpp"

namespace clarify::compiler {
namespace {

using llvm::Value;

Value* askBackEnd(BuiltInCall& call, llvm::StringRef primitive) {
  llvm::IRBuilder<>& builder = call.builder;
  llvm::FunctionCallee callee =
      call.instruction.getModule()->getOrInsertFunction(primitive, builder.getInt1Ty(), builder.getInt64Ty());
  auto* function = llvm::cast<llvm::Function>(callee.getCallee());
  function->setDoesNotAccessMemory();
  function->setDoesNotThrow();
  function->setWillReturn();
  return builder.CreateCall(callee, builder.CreatePtrToInt(call.argument(0), builder.getInt64Ty()));
}

Value* pointsInto(BuiltInCall& call, AddressSpace space) {
  if (space == AddressSpace::Local)
    return askBackEnd(call, "__clarify_is_local");
  if (space == AddressSpace::Private)
    return askBackEnd(call, "__clarify_is_private");
  Value* isLocal = pointsInto(call, AddressSpace::Local);
  return call.builder.CreateNot(call.builder.CreateOr(isLocal, pointsInto(call, AddressSpace::Private)));
}

Value* expandCast(BuiltInCall& call) {
  llvm::Type* type = call.resultType();
  Value* matches = pointsInto(call, static_cast<AddressSpace>(type->getPointerAddressSpace()));
  return call.builder.CreateSelect(matches, call.builder.CreateAddrSpaceCast(call.argument(0), type),
                                   llvm::Constant::getNullValue(type));
}

Value* expandGetFence(BuiltInCall& call) {
  constexpr unsigned localFence = 1;
  constexpr unsigned globalFence = 2;
  return call.builder.CreateSelect(pointsInto(call, AddressSpace::Local), call.builder.getInt32(localFence),
                                   call.builder.getInt32(globalFence));
}

} // namespace

Expansion findPointerQuery(llvm::StringRef name) {
  if (name == "__to_global" || name == "__to_local" || name == "__to_private")
    return expandCast;
  return name == "get_fence" ? expandGetFence : nullptr;
}

} // namespace clarify::compiler
