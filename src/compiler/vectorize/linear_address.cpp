#include "compiler/vectorize/linear_address.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/Operator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace clarify::compiler {
namespace {

constexpr unsigned mostSteps = 48;

class Expansion {
public:
  explicit Expansion(const LaneShapes& shapes) : shapes_(shapes) {}

  /// Adds `value * factor`. Until a step is only right in the low 32 bits, `exact` holds.
  void add(Value* value, std::uint64_t factor, bool exact) {
    const APInt* number = nullptr;
    if (match(value, m_APInt(number))) {
      constant += factor * number->getSExtValue();
      return;
    }
    if (++steps_ <= mostSteps && expand(value, factor, exact))
      return;
    if (exact)
      multiples |= factor;
    terms[value] += factor;
  }

  std::uint64_t constant = 0;
  /// The address less its constant is known to be a multiple of the lowest bit that is set here.
  std::uint64_t multiples = 8;
  SmallMapVector<Value*, std::uint64_t, 4> terms;

private:
  bool expand(Value* value, std::uint64_t factor, bool exact) {
    Value* a = nullptr;
    Value* b = nullptr;
    const APInt* number = nullptr;
    // What is the same across a row stays whole, so that it is still hoisted and shared.
    const bool opens = exact || !shapes_.of(value).isRowUniform();
    if (match(value, m_AddLike(m_Value(a), m_Value(b))) && (opens || isa<Constant>(b))) {
      add(a, factor, exact);
      add(b, factor, exact);
    } else if (opens && match(value, m_Sub(m_Value(a), m_Value(b)))) {
      add(a, factor, exact);
      add(b, -factor, exact);
    } else if (opens && match(value, m_Mul(m_Value(a), m_APInt(number)))) {
      add(a, factor * number->getSExtValue(), exact);
    } else if (opens && match(value, m_Shl(m_Value(a), m_APInt(number))) && number->ult(32)) {
      add(a, factor << number->getZExtValue(), exact);
    } else if (match(value, m_CombineOr(m_ZExtOrSExt(m_Value(a)), m_Trunc(m_Value(a)))) &&
               (a->getType()->isIntegerTy(32) || a->getType()->isIntegerTy(64))) {
      multiples |= exact ? factor : 0;
      add(a, factor, false);
    } else {
      return false;
    }
    return true;
  }

  const LaneShapes& shapes_;
  unsigned steps_ = 0;
};

bool isSmallObject(const Value* root, const Kernel& kernel) {
  if (kernel.parameterIndex(root) ||
      (isa<Instruction>(root) && cast<Instruction>(root)->hasMetadata(objectStartMetadata)))
    return kernel.launch.smallMemory;
  return isa<Argument, GlobalVariable>(root);
}

} // namespace

std::optional<LinearAddress> linearize(Value* address, const Kernel& kernel, const LaneShapes& shapes) {
  Expansion expansion(shapes);
  while (isa<GEPOperator, AddrSpaceCastOperator>(address)) {
    if (auto* step = dyn_cast<GEPOperator>(address)) {
      if (!step->getSourceElementType()->isIntegerTy(8) || !step->getOperand(1)->getType()->isIntegerTy(64))
        return std::nullopt;
      expansion.add(step->getOperand(1), 1, true);
    }
    address = cast<User>(address)->getOperand(0);
  }
  const std::int64_t offsetBytes = SignExtend64<32>(expansion.constant);
  if (!isSmallObject(address, kernel) || !shapes.of(address).isUniform() || !isInt<25>(offsetBytes))
    return std::nullopt;

  const unsigned shift = llvm::countr_zero(expansion.multiples);
  LinearAddress linear{address, offsetBytes, std::int64_t{1} << shift, {}, Shape::uniform()};
  std::uint32_t stride = 0;
  for (const auto& [value, factor] : expansion.terms) {
    const auto scaled = static_cast<std::int32_t>(static_cast<std::int64_t>(factor) >> shift);
    const Shape shape = shapes.of(value);
    linear.terms.push_back({value, scaled});
    linear.shape.kind = std::max(linear.shape.kind, shape.hasBase() ? Shape::Kind::Strided : shape.kind);
    stride += static_cast<std::uint32_t>(shape.stride) * scaled;
  }
  linear.shape.stride = static_cast<std::int32_t>(stride) * linear.scaleBytes;
  return linear;
}

} // namespace clarify::compiler
