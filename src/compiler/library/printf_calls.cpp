/// `printf` becomes `__clarify_printf(format, arguments, layout)`. runtime/printf_format.hpp describes the last two.
#include "compiler/library/expansions.hpp"
#include "compiler/module.hpp"

#include <fmt/format.h>

namespace clarify::compiler {
namespace {

using llvm::Value;

char kindOf(llvm::Type* element) {
  if (element->isPointerTy())
    return element->getPointerAddressSpace() == static_cast<unsigned>(AddressSpace::Constant) ? 's' : 'p';
  return element->isFloatingPointTy() ? 'f' : 'i';
}

Value* expandPrintf(BuiltInCall& call) {
  llvm::IRBuilder<>& builder = call.builder;
  llvm::Module& module = *call.instruction.getModule();

  std::string layout;
  std::vector<std::pair<Value*, std::uint64_t>> valuesAtOffsets;
  std::uint64_t endBytes = 0;
  for (const llvm::Use& use : llvm::drop_begin(call.instruction.args())) {
    if (call.instruction.isByValArgument(use.getOperandNo())) {
      layout += "?0x0 ";
      continue;
    }
    Value* value = use;
    llvm::Type* element = value->getType()->getScalarType();
    const std::uint64_t elementBytes = module.getDataLayout().getTypeStoreSize(element);
    const unsigned width = widthOf(value->getType());
    layout += fmt::format("{}{}x{} ", kindOf(element), elementBytes, width);
    valuesAtOffsets.emplace_back(element->isPointerTy() ? builder.CreatePtrToInt(value, builder.getInt64Ty()) : value,
                                 endBytes);
    endBytes += elementBytes * width;
  }

  llvm::PointerType* pointer = builder.getPtrTy();
  Value* arguments = llvm::ConstantPointerNull::get(pointer);
  if (endBytes != 0)
    arguments = call.temporary(llvm::ArrayType::get(builder.getInt8Ty(), endBytes));
  for (const auto [value, offsetBytes] : valuesAtOffsets)
    builder.CreateAlignedStore(value, builder.CreateConstGEP1_64(builder.getInt8Ty(), arguments, offsetBytes),
                               llvm::Align(1));

  Value* layoutText = builder.CreateGlobalString(layout, "layout", static_cast<unsigned>(AddressSpace::Constant));
  return builder.CreateCall(
      module.getOrInsertFunction("__clarify_printf", builder.getInt32Ty(), pointer, pointer, pointer),
      {builder.CreateAddrSpaceCast(call.argument(0), pointer), arguments,
       builder.CreateAddrSpaceCast(layoutText, pointer)});
}

} // namespace

Expansion findPrintf(llvm::StringRef name) { return name == "printf" ? expandPrintf : nullptr; }

} // namespace clarify::compiler
