#include "compiler/footprint.hpp"

#include "compiler/library/signature.hpp"
#include "compiler/module.hpp"
#include "support/volume.hpp"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include <map>

namespace clarify::compiler {
namespace {

using namespace llvm;
using Run = Footprint::Run;

constexpr std::uint64_t stretches = 16;
constexpr std::uint64_t itemsPerStretch = 32;
constexpr unsigned stepsPerItem = 600;

/// An integer, or an offset from a parameter; neither if it is unknown.
struct Known {
  Constant* number = nullptr;
  int parameter = -1;
  std::int64_t offset = 0;

  std::optional<std::int64_t> integer() const {
    const auto* value = dyn_cast_or_null<ConstantInt>(number);
    return value ? value->getValue().trySExtValue() : std::nullopt;
  }
};

/// A function with its variables in registers.
struct Prepared {
  explicit Prepared(Function& function) {
    cantFail(function.materialize());
    DominatorTree dominators(function);
    SmallVector<AllocaInst*> variables;
    for (Instruction& instruction : function.getEntryBlock())
      if (auto* variable = dyn_cast<AllocaInst>(&instruction); variable && isAllocaPromotable(variable))
        variables.push_back(variable);
    PromoteMemToReg(variables, dominators);
    loops.analyze(dominators);
    joins.recalculate(function);
  }

  LoopInfo loops;
  PostDominatorTree joins;
};

class Follower {
public:
  Follower(Function& kernel, const LaunchShape& shape) : kernel_(kernel), shape_(shape) {}

  void follow(std::uint64_t item) {
    id_ = {item % shape_.global[0], item / shape_.global[0] % shape_.global[1],
           item / shape_.global[0] / shape_.global[1]};
    stepsLeft_ = stepsPerItem;
    SmallVector<Known> arguments;
    for (Argument& argument : kernel_.args()) {
      Known& known = arguments.emplace_back();
      if (argument.getType()->isIntegerTy())
        known.number = ConstantInt::get(argument.getType(), shape_.values.at(argument.getArgNo()), false, true);
      else if (argument.getType()->isPointerTy())
        known.parameter = static_cast<int>(argument.getArgNo());
    }
    isDecided &= run(kernel_, arguments).has_value();
  }

  std::vector<Run> runs;
  bool isDecided = true;

private:
  using Frame = DenseMap<const Value*, Known>;

  static Known lookUp(const Frame& frame, Value* value) {
    return isa<ConstantInt>(value) ? Known{cast<Constant>(value)} : frame.lookup(value);
  }

  /// Nothing if it had to give up.
  std::optional<Known> run(Function& function, ArrayRef<Known> arguments) {
    const Prepared& prepared = prepared_.try_emplace(&function, function).first->second;
    Frame frame;
    for (auto [argument, known] : zip(function.args(), arguments))
      frame[&argument] = known;
    BasicBlock* from = nullptr;
    for (BasicBlock* block = &function.getEntryBlock(); block != nullptr;) {
      SmallVector<std::pair<const Value*, Known>> incoming;
      for (PHINode& phi : block->phis())
        incoming.emplace_back(&phi, from ? lookUp(frame, phi.getIncomingValueForBlock(from)) : Known{});
      for (auto& [phi, known] : incoming)
        frame[phi] = known;
      for (Instruction& instruction : make_range(block->getFirstNonPHIIt(), block->end())) {
        std::optional<Known> result = stepsLeft_ != 0 ? (--stepsLeft_, step(instruction, frame)) : std::nullopt;
        if (!result || isa<ReturnInst>(instruction))
          return result;
        frame[&instruction] = *result;
      }
      BasicBlock* next = successorOf(*block->getTerminator(), frame);
      from = next ? block : nullptr;
      block = next ? next : skipBranches(*block, prepared);
    }
    return std::nullopt;
  }

  static BasicBlock* successorOf(Instruction& end, const Frame& frame) {
    if (end.getNumSuccessors() <= 1)
      return end.getParent()->getSingleSuccessor();
    auto* condition = dyn_cast_or_null<ConstantInt>(lookUp(frame, end.getOperand(0)).number);
    if (auto* choice = dyn_cast<SwitchInst>(&end); choice && condition)
      return choice->findCaseValue(condition)->getCaseSuccessor();
    return condition ? end.getSuccessor(condition->isOne() ? 0 : 1) : nullptr;
  }

  /// Where the branches meet again, unless that is past the end of a loop, whose variables would then be out of date.
  BasicBlock* skipBranches(BasicBlock& block, const Prepared& prepared) {
    isDecided = false;
    const DomTreeNode* node = prepared.joins.getNode(&block);
    BasicBlock* join = node && node->getIDom() ? node->getIDom()->getBlock() : nullptr;
    return join && prepared.loops.getLoopFor(join) == prepared.loops.getLoopFor(&block) ? join : nullptr;
  }

  void touch(const Known& pointer, const Value& operand, std::optional<std::int64_t> sizeBytes, bool writes) {
    auto space = static_cast<AddressSpace>(operand.getType()->getPointerAddressSpace());
    if (pointer.parameter >= 0 && sizeBytes)
      runs.push_back({static_cast<unsigned>(pointer.parameter), writes, pointer.offset, pointer.offset + *sizeBytes});
    else if (space != AddressSpace::Private && space != AddressSpace::Local)
      isDecided = false;
  }

  std::optional<Known> step(Instruction& instruction, const Frame& frame) {
    const DataLayout& layout = instruction.getDataLayout();
    SmallVector<Known, 4> operands;
    for (Value* operand : instruction.operands())
      operands.push_back(lookUp(frame, operand));
    if (Value* pointer = getLoadStorePointerOperand(&instruction)) {
      touch(operands.back(), *pointer, layout.getTypeStoreSize(getLoadStoreType(&instruction)),
            isa<StoreInst>(instruction));
      return Known{};
    }
    if (auto* call = dyn_cast<CallInst>(&instruction))
      return stepCall(*call, ArrayRef(operands).drop_back());
    if (auto* address = dyn_cast<GEPOperator>(&instruction))
      return moved(operands[0], *address, frame, layout);
    if (isa<AddrSpaceCastInst, ReturnInst>(instruction) && !operands.empty())
      return operands[0];
    isDecided &= !instruction.mayReadOrWriteMemory();
    SmallVector<Constant*, 4> numbers = map_to_vector<4>(operands, [](const Known& known) { return known.number; });
    if (!instruction.getType()->isIntegerTy() || is_contained(numbers, nullptr))
      return Known{};
    return Known{dyn_cast_or_null<ConstantInt>(ConstantFoldInstOperands(&instruction, numbers, layout))};
  }

  static Known moved(Known pointer, const GEPOperator& address, const Frame& frame, const DataLayout& layout) {
    unsigned bits = layout.getIndexTypeSizeInBits(address.getType());
    SmallMapVector<Value*, APInt, 4> scales;
    APInt offset(bits, 0);
    if (!address.collectOffset(layout, bits, scales, offset))
      return {};
    for (auto& [index, scale] : scales) {
      auto* known = dyn_cast_or_null<ConstantInt>(lookUp(frame, index).number);
      if (!known)
        return {};
      offset += known->getValue().sextOrTrunc(bits) * scale;
    }
    pointer.offset += offset.getSExtValue();
    return offset.isSignedIntN(48) ? pointer : Known{};
  }

  std::optional<Known> stepCall(CallInst& call, ArrayRef<Known> arguments) {
    Function* callee = call.getCalledFunction();
    if (!callee)
      return std::nullopt;
    if (!callee->isDeclaration())
      return run(*callee, arguments);
    std::string name = parseSignature(callee->getName()).name;
    for (auto [index, operand] : enumerate(call.args())) {
      if (!operand->getType()->isPointerTy())
        continue;
      if (isa<MemIntrinsic>(call))
        touch(arguments[index], *operand, arguments[2].integer(), index == 0);
      else
        touch(arguments[index], *operand, name.starts_with("atom") ? std::optional(4) : std::nullopt,
              !name.starts_with("atomic_load"));
    }
    std::optional<std::int64_t> dimension = arguments.size() == 1 ? arguments[0].integer() : std::nullopt;
    std::optional<std::uint64_t> answer =
        dimension && *dimension >= 0 && *dimension < 3 ? ask(name, *dimension) : std::nullopt;
    return answer ? Known{ConstantInt::get(call.getType(), *answer)} : Known{};
  }

  std::optional<std::uint64_t> ask(StringRef function, std::size_t dimension) const {
    std::uint64_t id = id_[dimension];
    std::uint64_t global = shape_.global[dimension];
    std::uint64_t local = shape_.local[dimension];
    if (function == "get_global_id" || function == "get_global_offset")
      return shape_.offset[dimension] + (function == "get_global_id" ? id : 0);
    if (function == "get_global_size")
      return global;
    if (local == 0 || global % local != 0)
      return std::nullopt;
    return StringSwitch<std::optional<std::uint64_t>>(function)
        .Case("get_local_id", id % local)
        .Case("get_group_id", id / local)
        .Case("get_local_size", local)
        .Case("get_num_groups", global / local)
        .Default(std::nullopt);
  }

  Function& kernel_;
  const LaunchShape& shape_;
  std::map<Function*, Prepared> prepared_;
  std::array<std::uint64_t, 3> id_{};
  unsigned stepsLeft_ = 0;
};

bool areAlike(const Run& first, const Run& second) {
  return first.parameter == second.parameter && first.writes == second.writes;
}

std::vector<Run> merged(std::vector<Run> runs) {
  sort(runs, [](const Run& first, const Run& second) {
    return std::tie(first.parameter, first.writes, first.start) <
           std::tie(second.parameter, second.writes, second.start);
  });
  std::vector<Run> result;
  for (const Run& run : runs) {
    if (!result.empty() && areAlike(result.back(), run) && run.start <= result.back().end)
      result.back().end = std::max(result.back().end, run.end);
    else
      result.push_back(run);
  }
  return result;
}

} // namespace

Footprint findFootprint(const Module& executable, unsigned kernelIndex, const LaunchShape& shape) {
  LLVMContext context;
  const std::string& name = executable.kernels.at(kernelIndex).name;
  std::unique_ptr<llvm::Module> module = cantFail(getLazyBitcodeModule({executable.bitcode, name}, context));
  Follower follower(*module->getFunction(name), shape);
  std::uint64_t items = volume(shape.global);
  Footprint footprint{.followsEveryWorkItem = items <= stretches * itemsPerStretch};
  std::vector<Run> before;
  std::uint64_t firstBefore = 0;
  for (std::uint64_t stretch = 0; stretch < stretches; ++stretch) {
    std::uint64_t first = footprint.followsEveryWorkItem ? stretch * itemsPerStretch
                                                         : (items - itemsPerStretch) * stretch / (stretches - 1);
    for (std::uint64_t item = first; item < std::min(first + itemsPerStretch, items); ++item)
      follower.follow(item);
    std::vector<Run> runs = merged(std::exchange(follower.runs, {}));
    for (const Run& run : runs) {
      footprint.runs.push_back(run);
      std::int64_t distance = (run.end - run.start) / itemsPerStretch * (first - firstBefore);
      if (any_of(before, [&](const Run& earlier) {
            return areAlike(earlier, run) && earlier.start + distance == run.start && earlier.end + distance == run.end;
          }))
        footprint.runs.back().start -= distance;
    }
    before = std::move(runs);
    firstBefore = first;
  }
  footprint.runs = merged(std::move(footprint.runs));
  footprint.isDecided = follower.isDecided;
  return footprint;
}

} // namespace clarify::compiler
