#include "compiler/vectorize/lookup.hpp"

#include "compiler/jit/target.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/Support/KnownBits.h>

using namespace llvm;

namespace clarify::compiler {
namespace {

constexpr unsigned wordBytes = 4;

bool permutes(const Target& target, unsigned lanes) {
  return lanes >= 8 && lanes <= target.lanes() && target.permutesLanes();
}

} // namespace

Value* permuteLanes(GangBuilder& gang, ArrayRef<Value*> vectors, Value* indices) {
  Type* type = vectors.front()->getType();
  if (!permutes(gang.kernel.target, gang.lanes))
    return gang.CreateMaskedGather(type, gang.CreateGEP(type->getScalarType(), gang.spill(vectors, 0), indices),
                                   Align(wordBytes));
  if (vectors.size() == 1)
    return gang.CreateIntrinsic(gang.lanes == 16 ? Intrinsic::x86_avx512_permvar_si_512 : Intrinsic::x86_avx2_permd,
                                {vectors.front(), indices});
  if (vectors.size() == 2 && gang.lanes == 16)
    return gang.CreateIntrinsic(Intrinsic::x86_avx512_vpermi2var_d_512, {vectors[0], indices, vectors[1]});
  const unsigned half = PowerOf2Ceil(vectors.size()) / 2;
  Value* lower = permuteLanes(gang, vectors.take_front(half), indices);
  Value* upper = permuteLanes(gang, vectors.drop_front(half), indices);
  return gang.CreateSelect(gang.CreateIsNull(gang.CreateAnd(indices, std::uint64_t{half} * gang.lanes)), lower, upper);
}

unsigned countTableVectors(const Kernel& kernel, const LaneShapes& shapes, unsigned lanes, const LinearAddress& address,
                           unsigned elementBytes) {
  const bool hasSize = kernel.parameterIndex(address.root) || isa<GlobalVariable>(address.root) ||
                       address.root == kernel.input(Input::LocalMemory);
  if (!permutes(kernel.target, lanes) || elementBytes > wordBytes || !hasSize)
    return 0;
  std::uint64_t spanBytes = elementBytes;
  for (const auto& [value, factor] : address.terms) {
    if (shapes.of(value).isRowUniform())
      continue;
    const KnownBits bits = computeKnownBits(value, kernel.function->getDataLayout());
    const std::int64_t stepBytes = factor * address.scaleBytes;
    if (stepBytes <= 0 || bits.countMaxActiveBits() > 16 ||
        (stepBytes << std::min(bits.countMinTrailingZeros(), 2U)) % elementBytes != 0)
      return 0;
    spanBytes += bits.getMaxValue().getZExtValue() * stepBytes;
  }
  const std::uint64_t vectors = divideCeil(spanBytes, lanes * wordBytes);
  return vectors <= (lanes == 16 ? 16 : 4) ? vectors : 0;
}

Value* holdsTable(GangBuilder& gang, Value* root, Value* startBytes, unsigned vectors) {
  const Kernel& kernel = gang.kernel;
  Value* sizeBytes = gang.getInt64(kernel.code.localBytes);
  if (const auto index = kernel.parameterIndex(root))
    sizeBytes = loadField(gang, gang.input(Input::Frame),
                          argumentOffsets(kernel.info)[*index] + offsetof(PointerSlot, sizeBytes), gang.getInt64Ty());
  else if (const auto* variable = dyn_cast<GlobalVariable>(root))
    sizeBytes = gang.getInt64(variable->getDataLayout().getTypeAllocSize(variable->getValueType()));
  Value* end = gang.CreateAdd(gang.CreateZExt(startBytes, gang.getInt64Ty()),
                              gang.getInt64(std::uint64_t{vectors} * gang.lanes * wordBytes));
  return gang.CreateICmpULE(end, sizeBytes);
}

Value* lookUp(GangBuilder& gang, ArrayRef<Value*> table, Value* offsetsBytes, Type* element) {
  const unsigned bits = gang.kernel.function->getDataLayout().getTypeStoreSizeInBits(element);
  Value* words = permuteLanes(gang, table, gang.CreateLShr(offsetsBytes, 2));
  if (bits < 8 * wordBytes)
    words = gang.CreateLShr(words, gang.CreateShl(gang.CreateAnd(offsetsBytes, wordBytes - 1), 3));
  words = gang.CreateTrunc(words, gang.acrossLanes(gang.getIntNTy(element->getPrimitiveSizeInBits())));
  return gang.CreateBitCast(words, gang.acrossLanes(element));
}

} // namespace clarify::compiler
