#include "compiler/probes/element_types.hpp"

#include "compiler/library/expansions.hpp"

#include <fmt/core.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace clarify::compiler {
namespace {

/// An element with more is shown as bytes.
constexpr std::size_t mostFields = 4096;

const DIType* withoutSugar(const DIType* type) {
  for (const auto* derived = dyn_cast_or_null<DIDerivedType>(type);
       derived && derived->getTag() != dwarf::DW_TAG_pointer_type; derived = dyn_cast_or_null<DIDerivedType>(type))
    type = derived->getBaseType();
  return type;
}

ScalarType scalarOf(const DIType& type) {
  using enum ScalarType::Kind;
  const auto* basic = dyn_cast<DIBasicType>(&type);
  const unsigned encoding = basic ? basic->getEncoding() : unsigned{dwarf::DW_ATE_unsigned};
  const bool isSigned = encoding == dwarf::DW_ATE_signed || encoding == dwarf::DW_ATE_signed_char;
  return {encoding == dwarf::DW_ATE_float ? Float
          : isSigned                      ? Signed
                                          : Unsigned,
          static_cast<std::uint8_t>(type.getSizeInBits() / 8)};
}

std::uint64_t lengthOf(const DICompositeType& array) {
  std::uint64_t length = 1;
  for (const DINode* dimension : array.getElements()) {
    const auto* count = dyn_cast_if_present<ConstantInt*>(cast<DISubrange>(dimension)->getCount());
    length *= count && !count->isNegative() ? count->getZExtValue() : 0;
  }
  return length;
}

void addFields(const DIType* sugared, const std::string& name, std::uint64_t offset, ElementType& whole);

void addArray(const DICompositeType& array, const std::string& name, std::uint64_t offset, ElementType& whole) {
  const DIType& element = *withoutSugar(array.getBaseType());
  const std::uint64_t length = lengthOf(array);
  if (!array.isVector() && isa<DIBasicType>(element) && isPowerOf2_64(element.getSizeInBits()) &&
      element.getSizeInBits() <= 64)
    return whole.fields.push_back({name, offset, scalarOf(element), length});
  for (std::uint64_t i = 0; i < std::min<std::uint64_t>(length, mostFields + 1); ++i) {
    const std::string part = !array.isVector() ? fmt::format("[{}]", i)
                             : length <= 4     ? fmt::format(".{}", "xyzw"[i])
                                               : fmt::format(".s{:x}", i);
    addFields(&element, name + part, offset + i * element.getSizeInBits() / 8, whole);
  }
}

SmallVector<const DIDerivedType*> membersOf(const DIType& record) {
  SmallVector<const DIDerivedType*> members;
  for (const DINode* node : cast<DICompositeType>(record).getElements())
    if (const auto* member = dyn_cast<DIDerivedType>(node); member && member->getTag() == dwarf::DW_TAG_member)
      members.push_back(member);
  return members;
}

void addMember(const DIDerivedType& member, const std::string& name, std::uint64_t offset, ElementType& whole) {
  addFields(member.getBaseType(), member.getName().empty() ? name : name + "." + member.getName().str(),
            offset + member.getOffsetInBits() / 8, whole);
}

/// One whose members are all made of one type of scalar, as a complex number's are, is shown as its longest member.
void addUnion(const DIType& type, const std::string& name, std::uint64_t offset, ElementType& whole) {
  const SmallVector<const DIDerivedType*> members = membersOf(type);
  ElementType all{.fields = {}};
  for (const DIDerivedType* member : members)
    addMember(*member, name, offset, all);
  if (!all.fields.empty() && !all.hidesFloats && all_equal(map_range(all.fields, std::mem_fn(&Field::type))))
    return addMember(**std::ranges::max_element(members, {}, &DIDerivedType::getSizeInBits), name, offset, whole);
  whole.fields.push_back({name, offset, {}, type.getSizeInBits() / 8});
  whole.hidesFloats = true;
}

void addFields(const DIType* sugared, const std::string& name, std::uint64_t offset, ElementType& whole) {
  const DIType* type = withoutSugar(sugared);
  if (!type || type->getSizeInBits() < 8 || whole.fields.size() > mostFields)
    return;
  const unsigned tag = type->getTag();
  const std::uint64_t sizeBytes = type->getSizeInBits() / 8;
  if (tag == dwarf::DW_TAG_array_type) {
    addArray(*cast<DICompositeType>(type), name, offset, whole);
  } else if (tag == dwarf::DW_TAG_structure_type) {
    for (const DIDerivedType* member : membersOf(*type))
      addMember(*member, name, offset, whole);
  } else if (tag == dwarf::DW_TAG_union_type) {
    addUnion(*type, name, offset, whole);
  } else if (sizeBytes > 8 || !isPowerOf2_64(sizeBytes)) {
    whole.fields.push_back({name, offset, {}, sizeBytes});
  } else {
    whole.fields.push_back({name, offset, scalarOf(*type)});
  }
}

ElementType declaredType(const Argument& argument, const Parameter& parameter) {
  const DISubprogram* source = argument.getParent()->getSubprogram();
  if (!source || argument.getArgNo() + 1 >= source->getType()->getTypeArray().size() || parameter.sizeBytes == 0)
    return {};
  const auto* pointer =
      dyn_cast_or_null<DIDerivedType>(withoutSugar(source->getType()->getTypeArray()[argument.getArgNo() + 1]));
  ElementType element{StringRef(parameter.typeName).rtrim("* ").str(), parameter.sizeBytes, {}};
  addFields(pointer ? pointer->getBaseType() : nullptr, "", 0, element);
  return element.fields.empty() || element.fields.size() > mostFields ? ElementType{} : element;
}

/// Null unless all have one.
Type* storedScalar(ArrayRef<Store> stores) {
  Type* first = stores.empty() || !stores.front().type ? nullptr : stores.front().type->getScalarType();
  const bool agree =
      all_of(stores, [&](const Store& store) { return store.type && store.type->getScalarType() == first; });
  return agree ? first : nullptr;
}

bool mayWritePadding(const Store& store) {
  const auto* plain = dyn_cast<StoreInst>(store.instruction);
  if (builtInName(*store.instruction).starts_with("vstorea"))
    return widthOf(store.instruction->getOperand(0)->getType()) == 3;
  if (!plain)
    return isa<MemIntrinsic>(store.instruction);
  // Clang may widen a vector of 3 before it stores it.
  const auto* widened = dyn_cast<ShuffleVectorInst>(plain->getValueOperand());
  return widthOf(widened ? widened->getOperand(0)->getType() : store.type) == 3;
}

ElementType storedType(ElementType declared, ArrayRef<Store> stores) {
  const ScalarType own = declared.fields.front().type;
  const Type* stored = storedScalar(stores);
  const unsigned bits = stored ? stored->getScalarSizeInBits() : 0;
  if (declared.sizeBytes != own.sizeBytes || bits < 8 || bits > 64 || !isPowerOf2_32(bits))
    return declared;

  const bool isFloat = stored->isFloatingPointTy();
  const ScalarType type{isFloat ? ScalarType::Kind::Float : ScalarType::Kind::Unsigned,
                        static_cast<std::uint8_t>(bits / 8)};
  // An integer of a float's size is most often that float, exchanged by an atomic.
  if (type.sizeBytes == own.sizeBytes && (own.isFloat() || !isFloat))
    return declared;
  constexpr std::array<std::array<const char*, 4>, 2> names{
      {{"uchar", "ushort", "uint", "ulong"}, {"", "half", "float", "double"}}};
  return {names[isFloat][Log2_32(type.sizeBytes)], type.sizeBytes, {{.type = type}}};
}

} // namespace

ElementType elementTypeOf(const Argument& argument, const Parameter& parameter, ArrayRef<Store> stores) {
  ElementType element = storedType(declaredType(argument, parameter), stores);
  element.hidesFloats |= none_of(element.fields, [](const Field& field) { return field.type.isFloat(); }) &&
                         any_of(stores, [](Store store) { return !store.type || store.type->isFPOrFPVectorTy(); });
  element.hidesPadding = element.sizeBytes == element.fields.front().type.sizeBytes && any_of(stores, mayWritePadding);
  return element;
}

} // namespace clarify::compiler
