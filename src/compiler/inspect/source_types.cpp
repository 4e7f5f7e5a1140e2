#include "compiler/inspect/source_types.hpp"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DataLayout.h>

using namespace llvm;

namespace clarify::compiler {
namespace {

using Kind = SourceType::Kind;

Kind kindOf(const DIBasicType& type) {
  switch (type.getEncoding()) {
  case dwarf::DW_ATE_boolean: return Kind::Bool;
  case dwarf::DW_ATE_float: return Kind::Float;
  case dwarf::DW_ATE_signed:
  case dwarf::DW_ATE_signed_char: return Kind::Signed;
  default: return Kind::Unsigned;
  }
}

std::uint64_t lengthOf(const DINode* dimension) {
  const auto* length = dyn_cast_if_present<ConstantInt*>(cast<DISubrange>(dimension)->getCount());
  return length ? std::max<std::int64_t>(length->getSExtValue(), 0) : 0;
}

} // namespace

std::uint32_t SourceTypes::add(SourceType type) {
  types_.push_back(std::move(type));
  return types_.size() - 1;
}

std::uint32_t SourceTypes::arrayOf(std::uint32_t element, std::uint64_t count) {
  return add({Kind::Array, types_[element].sizeBytes * count, element, count});
}

std::uint32_t SourceTypes::of(const DIType* type) {
  if (!type)
    return 0;
  const auto* derived = dyn_cast<DIDerivedType>(type);
  const auto* composite = dyn_cast<DICompositeType>(type);
  if (derived && type->getTag() != dwarf::DW_TAG_pointer_type)
    return of(derived->getBaseType());
  if (type->getTag() == dwarf::DW_TAG_enumeration_type)
    return of(composite->getBaseType());
  if (const auto found = known_.find(type); found != known_.end())
    return found->second;

  // Entered first, since a struct may point to its own type.
  const std::uint32_t index = known_[type] = add({.sizeBytes = type->getSizeInBits() / 8});
  SourceType described = types_[index];
  if (derived)
    described = {Kind::Pointer, described.sizeBytes, of(derived->getBaseType())};
  else if (composite)
    described = describe(*composite);
  else if (const auto* basic = dyn_cast<DIBasicType>(type))
    described.kind = kindOf(*basic);
  types_[index] = std::move(described);
  return index;
}

SourceType SourceTypes::describe(const DICompositeType& type) {
  SourceType described{.sizeBytes = type.getSizeInBits() / 8};
  const DINodeArray parts = type.getElements();
  if (type.getTag() == dwarf::DW_TAG_array_type) {
    described.kind = type.isVector() ? Kind::Vector : Kind::Array;
    described.element = of(type.getBaseType());
    for (unsigned inner = parts.size() - 1; inner > 0; --inner)
      described.element = arrayOf(described.element, lengthOf(parts[inner]));
    described.count = lengthOf(parts[0]);
  } else if (!type.isForwardDecl()) {
    described.kind = Kind::Struct;
    for (const DINode* part : parts)
      if (const auto* member = dyn_cast<DIDerivedType>(part); member && part->getTag() == dwarf::DW_TAG_member)
        described.members.push_back({member->getName().str(), member->getOffsetInBits() / 8, of(member)});
  }
  return described;
}

std::uint32_t SourceTypes::of(Type* type, const DataLayout& layout) {
  if (const auto found = known_.find(type); found != known_.end())
    return found->second;
  SourceType described{.sizeBytes = layout.getTypeStoreSize(type)};
  if (const auto* vector = dyn_cast<FixedVectorType>(type))
    described = {Kind::Vector, described.sizeBytes, of(vector->getElementType(), layout), vector->getNumElements()};
  else if (!type->isAggregateType())
    described.kind = type->isPointerTy() ? Kind::Pointer : type->isIntegerTy() ? Kind::Signed : Kind::Float;
  return known_[type] = add(std::move(described));
}

} // namespace clarify::compiler
