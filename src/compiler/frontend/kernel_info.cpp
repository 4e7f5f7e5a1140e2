#include "compiler/frontend/kernel_info.hpp"

#include "compiler/frontend/pointer_use.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/Decl.h>
#include <fmt/format.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Function.h>

namespace clarify::compiler {
namespace {

std::uint64_t integerAt(const llvm::MDNode& node, unsigned index) {
  return llvm::mdconst::extract<llvm::ConstantInt>(node.getOperand(index))->getZExtValue();
}

ParameterKind kindOf(clang::QualType type) {
  if (type->isImageType())
    return ParameterKind::Image;
  if (type->isSamplerT())
    return ParameterKind::Sampler;
  return type->isPointerType() ? ParameterKind::Pointer : ParameterKind::Value;
}

/// With its typedef resolved, Clang spells `float3*` as `float __attribute__((ext_vector_type(3)))*`.
std::string spellVector(llvm::StringRef type) {
  const auto [element, rest] = type.split(" __attribute__((ext_vector_type(");
  const auto [width, stars] = rest.split(")))");
  return (element + width + stars).str();
}

/// Clang's metadata already spells types and qualifiers as `clGetKernelArgInfo` must.
Parameter describeParameter(const clang::ParmVarDecl& declaration, const llvm::Function& function) {
  const unsigned index = declaration.getFunctionScopeIndex();
  const auto text = [&](llvm::StringRef list) {
    return llvm::cast<llvm::MDString>(function.getMetadata(list)->getOperand(index))->getString();
  };
  const clang::QualType type = declaration.getType();
  const clang::QualType sized = type->isPointerType() ? type->getPointeeType() : type;
  const llvm::StringRef qualifiers = text("kernel_arg_type_qual");
  return {
      .name = declaration.getNameAsString(),
      .typeName = text("kernel_arg_type").str(),
      .baseTypeName = spellVector(text("kernel_arg_base_type")),
      .kind = kindOf(type),
      .space = static_cast<AddressSpace>(integerAt(*function.getMetadata("kernel_arg_addr_space"), index)),
      .access = llvm::StringSwitch<ImageAccess>(text("kernel_arg_access_qual"))
                    .Case("read_only", ImageAccess::ReadOnly)
                    .Case("write_only", ImageAccess::WriteOnly)
                    .Case("read_write", ImageAccess::ReadWrite)
                    .Default(type->isPointerType() ? findPointerUse(*function.getArg(index)) : ImageAccess::None),
      .isConst = qualifiers.contains("const"),
      .isRestrict = qualifiers.contains("restrict"),
      .isVolatile = qualifiers.contains("volatile"),
      .sizeBytes = sized->isIncompleteType() ? 0 : declaration.getASTContext().getTypeSize(sized) / 8,
  };
}

std::array<std::uint64_t, 3> sizeAttribute(const llvm::Function& function, llvm::StringRef name) {
  const llvm::MDNode* node = function.getMetadata(name);
  if (!node)
    return {};
  return {integerAt(*node, 0), integerAt(*node, 1), integerAt(*node, 2)};
}

std::string spellAttributes(const clang::FunctionDecl& kernel, const llvm::Function& function) {
  std::vector<std::string> attributes;
  if (const auto* hint = kernel.getAttr<clang::VecTypeHintAttr>())
    attributes.push_back(fmt::format("vec_type_hint({})", hint->getTypeHint().getAsString()));
  for (const char* name : {"work_group_size_hint", "reqd_work_group_size"})
    if (function.hasMetadata(name))
      attributes.push_back(fmt::format("{}({})", name, fmt::join(sizeAttribute(function, name), ",")));
  return fmt::to_string(fmt::join(attributes, " "));
}

} // namespace

KernelInfo describeKernel(const clang::FunctionDecl& kernel, const llvm::Function& function) {
  KernelInfo info{.name = function.getName().str(),
                  .attributes = spellAttributes(kernel, function),
                  .requiredLocalSize = sizeAttribute(function, "reqd_work_group_size")};
  for (const clang::ParmVarDecl* parameter : kernel.parameters())
    info.parameters.push_back(describeParameter(*parameter, function));
  return info;
}

} // namespace clarify::compiler
