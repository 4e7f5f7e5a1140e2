#include "compiler/checks/concurrency/affine_access.hpp"

#include "compiler/primitives.hpp"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace clarify::compiler {
namespace {

constexpr unsigned mostSteps = 200;
constexpr unsigned mostTerms = 32;
constexpr unsigned mostBranches = 24;
/// Stands for a loop's phi while its step is being found.
constexpr unsigned placeholder = IndexTerm::none + 1;

using Form = std::optional<IndexForm>;

IndexForm number(std::int64_t value) { return value ? IndexForm{{.factor = value}} : IndexForm{}; }
IndexForm variable(unsigned index) { return {{.variable = index}}; }

bool isFixed(const IndexForm& form) {
  return all_of(form, [](const IndexTerm& term) { return term.variable == IndexTerm::none; });
}

bool hasVariable(const IndexForm& form, unsigned index) {
  return any_of(form, [&](const IndexTerm& term) { return term.variable == index; });
}

std::optional<std::int64_t> numberOf(const Form& form) {
  if (!form || form->size() > 1 || !isFixed(*form) || (!form->empty() && !form->front().values.empty()))
    return std::nullopt;
  return form->empty() ? 0 : form->front().factor;
}

Form sum(Form a, const Form& b) {
  if (!a || !b)
    return std::nullopt;
  for (const IndexTerm& term : *b) {
    const auto like =
        find_if(*a, [&](const IndexTerm& t) { return t.variable == term.variable && t.values == term.values; });
    if (like == a->end())
      a->push_back(term);
    else if (AddOverflow(like->factor, term.factor, like->factor))
      return std::nullopt;
  }
  erase_if(*a, [](const IndexTerm& term) { return term.factor == 0; });
  sort(*a);
  return a->size() <= mostTerms ? a : std::nullopt;
}

Form product(const Form& a, const Form& b) {
  if (!a || !b || (!isFixed(*a) && !isFixed(*b)))
    return std::nullopt;
  IndexForm terms;
  for (const IndexTerm& left : *a)
    for (const IndexTerm& right : *b) {
      IndexTerm& term = terms.emplace_back(left);
      term.variable = left.variable == IndexTerm::none ? right.variable : left.variable;
      append_range(term.values, right.values);
      sort(term.values);
      if (MulOverflow(left.factor, right.factor, term.factor))
        return std::nullopt;
    }
  return sum(IndexForm{}, terms);
}

Form difference(const Form& a, const Form& b) { return sum(a, product(b, number(-1))); }

/// Whether this is the local or the global id along the first dimension.
bool isFirstId(const IndexForm& form) {
  const IndexTerm item{.variable = IndexTerm::firstItem};
  return is_contained(form, item) && all_of(form, [&](const IndexTerm& term) {
           return term == item || (term.variable == IndexTerm::firstGroup && term.values.empty() && term.factor > 0);
         });
}

/// Without the mask of a shift's count or the guard of a divisor. The runtime makes sure that they change nothing.
Value* unguardedSecondOperand(BinaryOperator& operation) {
  Value* guarded = operation.getOperand(1);
  Value* bare = nullptr;
  const bool isGuarded =
      operation.isShift()
          ? match(guarded, m_And(m_Value(bare), m_SpecificInt(guarded->getType()->getIntegerBitWidth() - 1)))
          : operation.isIntDivRem() && match(guarded, m_Select(m_Value(), m_One(), m_Freeze(m_Value(bare))));
  return isGuarded ? bare : guarded;
}

std::optional<std::int64_t> frameOffsetOf(const Kernel& kernel, LoadInst& load) {
  std::int64_t offset = 0;
  const Value* base = GetPointerBaseWithConstantOffset(load.getPointerOperand(), offset, load.getDataLayout());
  return base == kernel.input(Input::Frame) ? std::optional(offset) : std::nullopt;
}

/// Expands values as they are in one block.
class Expander {
public:
  Expander(const Kernel& kernel, const LoopInfo& loops, BasicBlock* where, std::vector<DerivedValue>& derived)
      : kernel_(kernel), loops_(loops), where_(where), derived_(derived) {}

  AffineAccess::Split split;

  Form formOf(Value* value) {
    steps_ = 0;
    return expand(value);
  }

private:
  Form expand(Value* value) {
    if (auto* constant = dyn_cast<ConstantInt>(value); constant && constant->getBitWidth() <= 64)
      return number(constant->getSExtValue());
    if (++steps_ > mostSteps || !(value->getType()->isIntegerTy(32) || value->getType()->isIntegerTy(64)))
      return std::nullopt;
    for (unsigned d = 0; d < 3; ++d)
      if (value == kernel_.input(Input::Group, d))
        return variable(IndexTerm::firstGroup + d);
    if (primitiveOf(value) == Primitive::Item)
      return variable(IndexTerm::firstItem + constantOperand(*cast<CallInst>(value), 0));
    if (auto* load = dyn_cast<LoadInst>(value))
      return expandField(*load);
    if (auto* phi = dyn_cast<PHINode>(value))
      return expandPhi(*phi);

    Value* a = nullptr;
    if (match(value, m_ZExtOrSExt(m_Value(a))) || match(value, m_Trunc(m_Value(a))) ||
        match(value, m_Freeze(m_Value(a))) || match(value, m_And(m_Value(a), m_SpecificInt(0xffffffff))))
      return expand(a);
    auto* operation = dyn_cast<BinaryOperator>(value);
    return operation ? expandOperation(*operation) : std::nullopt;
  }

  Form expandOperation(BinaryOperator& operation) {
    const Form a = expand(operation.getOperand(0));
    const Form b = a ? expand(unguardedSecondOperand(operation)) : std::nullopt;
    const auto right = numberOf(b);
    if (const auto left = numberOf(a); left && right) {
      Type* type = operation.getType();
      Constant* folded =
          ConstantFoldBinaryOpOperands(operation.getOpcode(), ConstantInt::get(type, *left, true, true),
                                       ConstantInt::get(type, *right, true, true), operation.getDataLayout());
      return folded ? expand(folded) : std::nullopt;
    }
    switch (operation.getOpcode()) {
    case Instruction::Add: return sum(a, b);
    case Instruction::Sub: return difference(a, b);
    case Instruction::Mul: return product(a, b);
    case Instruction::Shl: return product(a, powerOfTwo(b));
    case Instruction::LShr:
    case Instruction::AShr: return quotient(a, powerOfTwo(b));
    case Instruction::UDiv:
    case Instruction::SDiv: return quotient(a, b);
    case Instruction::Xor: return right == -1 ? difference(b, a) : std::nullopt;
    case Instruction::And: return a && isFixed(*a) ? masked(b, a) : masked(a, b);
    case Instruction::SRem:
    case Instruction::URem: {
      const Tiling& tiling = kernel_.code.tiling;
      const bool isWhole = tiling.kind == Tiling::Kind::SubGroups && a == variable(IndexTerm::firstItem) &&
                           right == static_cast<std::int64_t>(tiling.items[0]);
      return isWhole ? a : difference(a, product(quotient(a, b), b));
    }
    default: return std::nullopt;
    }
  }

  IndexForm derive(const DerivedValue& value) {
    if (!is_contained(derived_, value))
      derived_.push_back(value);
    const auto index = static_cast<std::uint32_t>(find(derived_, value) - derived_.begin());
    return {{.values = {{LaunchValue::Kind::Derived, index}}}};
  }

  Form powerOfTwo(const Form& exponent) {
    if (const auto known = numberOf(exponent))
      return *known >= 0 && *known < 32 ? Form(number(std::int64_t{1} << *known)) : std::nullopt;
    return exponent && isFixed(*exponent) ? Form(derive({DerivedValue::Kind::PowerOfTwo, *exponent})) : std::nullopt;
  }

  Form quotient(const Form& dividend, const Form& divisor) {
    if (!dividend || !divisor || !isFixed(*divisor))
      return std::nullopt;
    if (numberOf(divisor) == 1)
      return dividend;
    if (isFixed(*dividend))
      return derive({DerivedValue::Kind::Quotient, *dividend, *divisor});
    if (!isFirstId(*dividend) || (!split.dividend.empty() && (split.dividend != dividend || split.divisor != divisor)))
      return std::nullopt;
    split.dividend = *dividend;
    split.divisor = *divisor;
    return variable(IndexTerm::quotient);
  }

  /// `i & (n - 1)` is the remainder, and `i & -n` all but that.
  Form masked(const Form& value, const Form& mask) {
    if (!value || !mask || isFixed(*value))
      return std::nullopt;
    const bool keepsHigh = !mask->empty() && mask->back().factor < 0;
    const Form divisor = keepsHigh ? product(mask, number(-1)) : sum(mask, number(1));
    const Form high = product(quotient(value, divisor), divisor);
    split.byMask |= high && numberOf(divisor) != 1;
    return keepsHigh ? high : difference(value, high);
  }

  Form expandField(LoadInst& load) const {
    const auto offset = frameOffsetOf(kernel_, load);
    if (!offset)
      return std::nullopt;
    const auto value = [](LaunchValue::Kind kind, std::uint32_t index) {
      return IndexForm{{.values = {{kind, index}}}};
    };
    for (const auto [start, kind] : {std::pair{offsetof(LaunchFrame, globalSize), LaunchValue::Kind::GlobalSize},
                                     {offsetof(LaunchFrame, globalOffset), LaunchValue::Kind::GlobalOffset},
                                     {offsetof(LaunchFrame, groupCount), LaunchValue::Kind::GroupCount}})
      if (*offset - start < sizeof(Size3))
        return value(kind, (*offset - start) / sizeof(std::uint64_t));

    const auto index = parameterReadBy(kernel_, load);
    return index ? Form(value(LaunchValue::Kind::Argument, *index)) : std::nullopt;
  }

  Form expandPhi(PHINode& phi) {
    if (&phi == stepping_)
      return variable(placeholder);
    if (Value* only = phi.hasConstantValue())
      return expand(only);
    const Loop* loop = loops_.getLoopFor(phi.getParent());
    BasicBlock* entering = nullptr;
    BasicBlock* latch = nullptr;
    if (stepping_ || !loop || loop->getHeader() != phi.getParent() || !loop->contains(where_) ||
        loop->getLoopDepth() > IndexTerm::none - IndexTerm::firstLoop || !loop->getIncomingAndBackEdge(entering, latch))
      return std::nullopt;
    stepping_ = &phi;
    const Form step = difference(expand(phi.getIncomingValueForBlock(latch)), variable(placeholder));
    stepping_ = nullptr;
    return sum(expand(phi.getIncomingValueForBlock(entering)),
               product(step, variable(IndexTerm::firstLoop + loop->getLoopDepth() - 1)));
  }

  const Kernel& kernel_;
  const LoopInfo& loops_;
  BasicBlock* where_;
  std::vector<DerivedValue>& derived_;
  PHINode* stepping_ = nullptr;
  unsigned steps_ = 0;
};

void addCondition(Expander& expander, Value* condition, bool holds, AffineAccess& access) {
  Value* a = nullptr;
  Value* b = nullptr;
  CmpPredicate compared;
  if (match(condition, m_Not(m_Value(a))))
    return addCondition(expander, a, !holds, access);
  if (!match(condition, m_ICmp(compared, m_Value(a), m_Value(b))))
    return;
  ICmpInst::Predicate predicate = holds ? ICmpInst::Predicate(compared) : ICmpInst::getInversePredicate(compared);
  expander.split = {};
  Form value = expander.formOf(a);
  Form limit = expander.formOf(b);
  if (!value || !limit)
    return;
  if (isFixed(*value)) {
    std::swap(value, limit);
    predicate = ICmpInst::getSwappedPredicate(predicate);
  }
  const bool isLower = ICmpInst::isGT(predicate) || ICmpInst::isGE(predicate);
  if (ICmpInst::isLT(predicate))
    value = sum(value, number(1));
  else if (ICmpInst::isGT(predicate))
    limit = sum(limit, number(1));
  if (predicate != ICmpInst::ICMP_NE && value && limit && !isFixed(*value) && isFixed(*limit) &&
      expander.split.dividend.empty())
    access.conditions.push_back({std::move(*value), std::move(*limit), isLower});
}

} // namespace

std::optional<unsigned> parameterReadBy(const Kernel& kernel, LoadInst& load) {
  const auto offset = frameOffsetOf(kernel, load);
  if (!offset || !(load.getType()->isIntegerTy(32) || load.getType()->isIntegerTy(64)))
    return std::nullopt;
  const std::vector<std::uint64_t> offsets = argumentOffsets(kernel.info);
  for (const auto& [index, parameter] : enumerate(kernel.info.parameters)) {
    const bool isValue = parameter.kind == ParameterKind::Value;
    if (offsets[index] + (isValue ? 0 : offsetof(PointerSlot, offsetBytes)) == static_cast<std::uint64_t>(*offset) &&
        (!isValue || parameter.sizeBytes * 8 == load.getType()->getIntegerBitWidth()))
      return index;
  }
  return std::nullopt;
}

std::optional<AffineAccess> describeAffine(const Kernel& kernel, const SharedAccess& access, Value* offset,
                                           const DominatorTree& dominators, const LoopInfo& loops,
                                           std::vector<DerivedValue>& derived) {
  BasicBlock* block = access.instruction->getParent();
  Expander expander(kernel, loops, block, derived);
  Form form = expander.formOf(offset);
  // Neighbours share a quotient, so on its own it could not keep them apart.
  if (!form || (hasVariable(*form, IndexTerm::quotient) && !hasVariable(*form, IndexTerm::firstItem)))
    return std::nullopt;
  AffineAccess affine{.bytes = access.bytes, .writes = access.writes, .offsetBytes = std::move(*form)};
  if (hasVariable(affine.offsetBytes, IndexTerm::quotient) || expander.split.byMask)
    affine.split = expander.split;

  unsigned branches = 0;
  for (auto* node = dominators.getNode(block)->getIDom(); node && branches < mostBranches; node = node->getIDom()) {
    auto* branch = dyn_cast<BranchInst>(node->getBlock()->getTerminator());
    for (unsigned side = 0; branch && branch->isConditional() && side < 2; ++side)
      if (dominators.dominates(BasicBlockEdge(node->getBlock(), branch->getSuccessor(side)), block)) {
        addCondition(expander, branch->getCondition(), side == 0, affine);
        ++branches;
      }
  }
  return affine;
}

} // namespace clarify::compiler
