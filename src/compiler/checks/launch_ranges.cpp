#include "compiler/checks/launch_ranges.hpp"

#include "compiler/primitives.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace clarify::compiler {
namespace {

using Kind = RangeStep::Kind;

constexpr unsigned mostDepth = 100;

Interval inModestLaunch(const RangeStep& input) {
  const std::int64_t value = input.kind == Kind::GlobalOffset ? 0 : input.kind == Kind::GroupCount ? 4 : 64;
  return {value, value};
}

/// A comparison `counter <predicate> bound` that holds.
struct Bound {
  CmpInst::Predicate predicate;
  Value* value;
};

/// Looks among the conditions under which `block` runs, the operands of `&&` included.
std::optional<Bound> findBound(PHINode& counter, BasicBlock* block, const DominatorTree& dominators) {
  using namespace PatternMatch;
  const auto counterOrWider = m_SExtOrSelf(m_Specific(&counter));
  for (unsigned steps = 0; block != counter.getParent() && steps < mostDepth; ++steps) {
    BasicBlock* from = block->getSinglePredecessor();
    auto* branch = from ? dyn_cast<BranchInst>(from->getTerminator()) : nullptr;
    if (!branch || !branch->isConditional()) {
      block = dominators[block]->getIDom()->getBlock();
      continue;
    }
    const bool holds = branch->getSuccessor(0) == block;
    Value* condition = branch->getCondition();
    if (auto* both = dyn_cast<PHINode>(condition);
        both && holds && both->getParent() == from && from != counter.getParent()) {
      const auto isOpen = [](const Use& incoming) { return !match(incoming.get(), m_Zero()); };
      if (count_if(both->incoming_values(), isOpen) == 1) {
        const Use& last = *find_if(both->incoming_values(), isOpen);
        condition = last;
        from = both->getIncomingBlock(last);
      }
    }
    CmpPredicate predicate;
    Value* bound = nullptr;
    if (match(condition, m_c_ICmp(predicate, counterOrWider, m_Value(bound))) && !ICmpInst::isEquality(predicate))
      return Bound{holds ? CmpInst::Predicate(predicate) : CmpInst::getInversePredicate(predicate), bound};
    block = from;
  }
  return std::nullopt;
}

} // namespace

LaunchRanges::LaunchRanges(Kernel& kernel) : kernel_(kernel), dominators_(*kernel.function), loops_(dominators_) {}

LaunchRanges::~LaunchRanges() {
  std::vector<bool> needed(steps_.size());
  for (const RangeDemand& demand : demands_)
    needed[demand.step] = true;
  for (std::size_t i = steps_.size(); i-- > 0;)
    if (needed[i] && steps_[i].hasOperands())
      needed[steps_[i].a] = needed[steps_[i].b] = true;

  RangeProgram& program = kernel_.code.ranges;
  std::vector<Step> moved(steps_.size());
  for (auto [i, step] : enumerate(steps_)) {
    if (!needed[i])
      continue;
    moved[i] = program.steps.size();
    program.steps.push_back(step.hasOperands() ? RangeStep{step.kind, step.bits, moved[step.a], moved[step.b]} : step);
  }
  for (const RangeDemand& demand : demands_)
    program.demands.push_back({moved[demand.step], demand.low, demand.high});
}

bool LaunchRanges::demand(Step step, std::int64_t low, std::int64_t high) {
  if (kernel_.launch.plain || !kernel_.launch.withinRanges || !Interval{low, high}.contains(samples_[step]))
    return false;
  if (steps_[step].kind != Kind::Constant)
    demands_.insert({step, low, high});
  return true;
}

LaunchRanges::Step LaunchRanges::add(RangeStep step) {
  Interval sample = step.isInput() ? inModestLaunch(step) : Interval{step.a, step.b};
  if (step.hasOperands()) {
    sample = step.apply(samples_[step.a], samples_[step.b]);
    if (steps_[step.a].kind == Kind::Constant && steps_[step.b].kind == Kind::Constant &&
        Interval::ofWidth(64).contains(sample))
      return constant(sample);
  }
  const auto [entry, isNew] = known_.try_emplace(step, steps_.size());
  if (isNew) {
    steps_.push_back(step);
    samples_.push_back(sample);
  }
  return entry->second;
}

LaunchRanges::Step LaunchRanges::constant(const Interval& interval) {
  return add({.a = static_cast<std::int64_t>(interval.low), .b = static_cast<std::int64_t>(interval.high)});
}

LaunchRanges::Step LaunchRanges::of(Value* value) {
  const unsigned bits = value->getType()->getScalarSizeInBits();
  // A cycle that comes back to this value finds that it can be anything.
  const auto [entry, isNew] = values_.try_emplace(value, constant(Interval::ofWidth(bits)));
  if (!isNew || depth_ == mostDepth)
    return entry->second;
  ++depth_;
  const Step step = analyze(value, bits);
  --depth_;
  return values_[value] = step;
}

LaunchRanges::Step LaunchRanges::analyze(Value* value, std::uint8_t bits) {
  using namespace PatternMatch;
  if (const APInt* known = nullptr; match(value, m_APInt(known)))
    return constant({known->getSExtValue(), known->getSExtValue()});
  for (unsigned d = 0; d < 3; ++d)
    if (value == kernel_.input(Input::Group, d))
      return belowCount(Kind::GroupCount, d);
  if (auto* phi = dyn_cast<PHINode>(value))
    return ofPhi(*phi, bits);
  if (auto* call = dyn_cast<CallInst>(value))
    return ofCall(*call, bits);
  if (auto* select = dyn_cast<SelectInst>(value))
    return add({Kind::Either, bits, of(select->getTrueValue()), of(select->getFalseValue())});
  if (auto* operation = dyn_cast<BinaryOperator>(value))
    return ofOperation(operation->getOpcode(), bits, of(operation->getOperand(0)), of(operation->getOperand(1)));
  if (auto* load = dyn_cast<LoadInst>(value); load && !load->getType()->isVectorTy()) {
    std::int64_t offset = 0;
    if (GetPointerBaseWithConstantOffset(load->getPointerOperand(), offset, load->getDataLayout()) ==
        kernel_.input(Input::Frame))
      return ofFrameField(offset, bits);
  }
  if (!isa<SExtInst, ZExtInst, TruncInst, FreezeInst, ExtractElementInst>(value))
    return constant(Interval::ofWidth(bits));
  Value* source = cast<Instruction>(value)->getOperand(0);
  const unsigned sourceBits = source->getType()->getScalarSizeInBits();
  if (sourceBits > 64)
    return constant(Interval::ofWidth(bits));
  if (isa<ZExtInst>(value))
    return add({Kind::NonNegative, bits, of(source), constant({0, (__int128{1} << sourceBits) - 1})});
  return add({Kind::Convert, bits, of(source), of(source)});
}

LaunchRanges::Step LaunchRanges::asUnsigned(Step step, std::uint8_t bits) {
  return add({Kind::NonNegative, bits, step, constant(Interval::ofWidth(bits))});
}

LaunchRanges::Step LaunchRanges::ofOperation(unsigned opcode, std::uint8_t bits, Step a, Step b) {
  const Step anything = constant(Interval::ofWidth(bits));
  // An unsigned operation does what the signed one does, if the first operand is not negative.
  const auto whereNonNegative = [&](Kind kind) {
    const Step valid = add({Kind::NotBelow, bits, a, constant({0, 0})});
    return add({Kind::NonNegative, bits, add({kind, bits, valid, b}), anything});
  };
  switch (opcode) {
  case Instruction::Add: return add({Kind::Add, bits, a, b});
  case Instruction::Sub: return add({Kind::Subtract, bits, a, b});
  case Instruction::Mul: return add({Kind::Multiply, bits, a, b});
  case Instruction::SDiv: return add({Kind::Divide, bits, a, b});
  case Instruction::SRem: return add({Kind::Remainder, bits, a, b});
  case Instruction::Shl: return add({Kind::ShiftLeft, bits, a, b});
  case Instruction::AShr: return add({Kind::ShiftRight, bits, a, b});
  case Instruction::And: return add({Kind::And, bits, a, b});
  case Instruction::Or:
  case Instruction::Xor: return add({Kind::Or, bits, a, b});
  case Instruction::UDiv: return whereNonNegative(Kind::Divide);
  case Instruction::LShr: return whereNonNegative(Kind::ShiftRight);
  case Instruction::URem: return add({Kind::Remainder, bits, constant({0, 0}), b});
  default: return anything;
  }
}

LaunchRanges::Step LaunchRanges::ofCall(CallInst& call, std::uint8_t bits) {
  if (primitiveOf(&call) == Primitive::Item) {
    const unsigned d = constantOperand(call, 0);
    const Tiling& tiling = kernel_.code.tiling;
    return tiling.kind == Tiling::Kind::Gangs ? belowCount(Kind::GlobalSize, d) : constant({0, tiling.items[d] - 1});
  }
  auto* choice = dyn_cast<MinMaxIntrinsic>(&call);
  if (!choice)
    return constant(Interval::ofWidth(bits));
  const Kind kind = !choice->isSigned()                           ? Kind::Either
                    : choice->getIntrinsicID() == Intrinsic::smin ? Kind::Min
                                                                  : Kind::Max;
  return add({kind, bits, of(choice->getLHS()), of(choice->getRHS())});
}

LaunchRanges::Step LaunchRanges::belowCount(Kind count, unsigned dimension) {
  const Step last = add({Kind::Subtract, 64, add({count, 64, dimension}), constant({1, 1})});
  return add({Kind::UpTo, 64, constant({0, 0}), last});
}

LaunchRanges::Step LaunchRanges::ofFrameField(std::uint64_t offsetBytes, std::uint8_t bits) {
  for (const auto& [kind, field] : {std::pair{Kind::GlobalSize, offsetof(LaunchFrame, globalSize)},
                                    {Kind::GlobalOffset, offsetof(LaunchFrame, globalOffset)},
                                    {Kind::GroupCount, offsetof(LaunchFrame, groupCount)}})
    if (offsetBytes - field < sizeof(Size3))
      return add({kind, 64, static_cast<std::int64_t>((offsetBytes - field) / sizeof(std::uint64_t))});
  const std::vector<std::uint64_t> offsets = argumentOffsets(kernel_.info);
  for (const auto& [index, parameter] : enumerate(kernel_.info.parameters))
    if (parameter.kind == ParameterKind::Value && bits % 8 == 0 && offsetBytes >= offsets[index] &&
        offsetBytes + bits / 8 <= offsets[index] + parameter.sizeBytes)
      return add({Kind::Argument, bits, static_cast<std::int64_t>(index),
                  static_cast<std::int64_t>(offsetBytes - offsets[index])});
  return constant(Interval::ofWidth(bits));
}

LaunchRanges::Step LaunchRanges::ofPhi(PHINode& phi, std::uint8_t bits) {
  if (const Loop* loop = loops_.getLoopFor(phi.getParent()); loop && loop->getHeader() == phi.getParent())
    return ofLoopCounter(phi, *loop, bits);
  Step step = of(phi.getIncomingValue(0));
  for (Value* incoming : drop_begin(phi.incoming_values()))
    step = add({Kind::Either, bits, step, of(incoming)});
  return step;
}

/// By induction. If `i = start; i < bound; i += step` never goes below its start, then it is stepped only while between
/// that and the bound. Likewise downwards.
LaunchRanges::Step LaunchRanges::ofLoopCounter(PHINode& phi, const Loop& loop, std::uint8_t bits) {
  const Step anything = constant(Interval::ofWidth(bits));
  BasicBlock* latch = loop.getLoopLatch();
  auto* next = latch && phi.getNumIncomingValues() == 2 ? dyn_cast<BinaryOperator>(phi.getIncomingValueForBlock(latch))
                                                        : nullptr;
  if (!next || next->getOperand(0) != &phi)
    return anything;
  const std::optional<Bound> bound = findBound(phi, next->getParent(), dominators_);
  if (!bound)
    return anything;

  const Step start = of(phi.getIncomingValue(phi.getIncomingBlock(0) == latch));
  const bool rises = ICmpInst::isLT(bound->predicate) || ICmpInst::isLE(bound->predicate);
  const Step limit = of(bound->value);
  Step stepped = rises ? add({Kind::UpTo, 64, start, limit}) : add({Kind::UpTo, 64, limit, start});
  if (ICmpInst::isUnsigned(bound->predicate)) {
    // Negative ends would be large ones.
    const Step ends = asUnsigned(add({Kind::Either, 64, start, limit}), 64);
    stepped = add({Kind::Convert, bits, ends, ends});
  }
  const Step after = ofOperation(next->getOpcode(), bits, stepped, of(next->getOperand(1)));
  return add({Kind::Either, bits, start, add({rises ? Kind::NotBelow : Kind::NotAbove, bits, after, stepped})});
}

} // namespace clarify::compiler
