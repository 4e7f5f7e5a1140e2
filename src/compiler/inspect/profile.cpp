#include "compiler/inspect/profile.hpp"

#include "compiler/analysis/pointer_origins.hpp"
#include "compiler/checks/memory_objects.hpp"
#include "compiler/checks/memory_uses.hpp"
#include "compiler/inspect/markers.hpp"
#include "compiler/inspect/plan.hpp"
#include "compiler/library/signature.hpp"
#include "compiler/primitives.hpp"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace clarify::compiler {
namespace {

constexpr StringLiteral costMarker = "inspect.cost";   ///< (measure, amount)
constexpr StringLiteral tallyMarker = "inspect.tally"; ///< (index into InspectionPlan::tallies)

struct Cost {
  Measure measure;
  std::uint64_t amount;
};

std::optional<Cost> costOfCall(const CallInst& call) {
  const Function* callee = call.getCalledFunction();
  if (!callee || callee->isIntrinsic() || callee->getSubprogram())
    return std::nullopt;
  const std::string name = parseSignature(callee->getName()).name;
  if (name == "barrier" || name == "work_group_barrier")
    return Cost{Measure::Barriers, 1};
  // Ids, sizes and conversions are as free as casts, and these others show as traffic or as atomics.
  const bool countsOtherwise = any_of(std::array{"get_", "convert_", "vload", "vstore", "atom", "__translate_sampler"},
                                      [&](StringRef start) { return name.starts_with(start); });
  return countsOtherwise ? std::nullopt : std::optional(Cost{Measure::BuiltInCalls, 1});
}

std::optional<Cost> costOf(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  const bool isFused = call && call->getIntrinsicID() == Intrinsic::fmuladd;
  if (!isFused && !isa<BinaryOperator, CmpInst>(instruction))
    return call ? costOfCall(*call) : std::nullopt;
  Type* type = instruction.getOperand(0)->getType();
  if (type->isIntOrIntVectorTy(1))
    return std::nullopt;
  const auto* vector = dyn_cast<FixedVectorType>(type);
  return Cost{type->isFPOrFPVectorTy() ? Measure::FloatOperations : Measure::IntegerOperations,
              (vector ? vector->getNumElements() : 1) * (isFused ? 2UL : 1UL)};
}

/// Private for what is not counted. An image is in global memory, and so is a generic pointer of unknown origin.
AddressSpace spaceOf(const MemoryObjects& objects, Value* root) {
  if (primitiveOf(root) == Primitive::ImageData)
    return AddressSpace::Global;
  if (objects.isTrusted(root) || isa<AllocaInst>(root))
    return AddressSpace::Private;
  return static_cast<AddressSpace>(root->getType()->getPointerAddressSpace());
}

void placeTally(BasicBlock& block, InspectionPlan& plan, LineCosts costs) {
  IRBuilder<> builder(block.getTerminator());
  callMarker(builder, tallyMarker, builder.getInt32(plan.tallies.size()));
  plan.tallies.push_back(std::move(costs));
}

} // namespace

void markOperations(llvm::Module& module) {
  for (Function& function : module) {
    if (!function.getSubprogram())
      continue;
    for (Instruction& instruction : instructions(function))
      if (const std::optional<Cost> cost = costOf(instruction)) {
        IRBuilder<> builder(&instruction);
        callMarker(builder, costMarker,
                   {builder.getInt32(static_cast<unsigned>(cost->measure)), builder.getInt64(cost->amount)});
      }
  }
}

void tallyBlocks(Kernel& kernel) {
  DenseMap<const BasicBlock*, LineCosts> costs;
  const auto add = [&](const Instruction& instruction, Measure measure, std::uint64_t amount) {
    if (const DILocation* place = instruction.getDebugLoc(); isUsers(place))
      costs[instruction.getParent()][{place->getFilename().str(), place->getLine()}]
           [static_cast<std::size_t>(measure)] += amount;
  };
  for (CallInst* mark : callsOf(*kernel.function, costMarker)) {
    add(*mark, static_cast<Measure>(constantOperand(*mark, 0)), constantOperand(*mark, 1));
    mark->eraseFromParent();
  }

  PointerOrigins origins;
  const MemoryObjects objects(kernel);
  for (const MemoryUse& use : findMemoryUses(*kernel.function)) {
    const ArrayRef<Value*> roots = origins.roots(use.address);
    const auto* root = find_if_not(roots, IsaPred<ConstantPointerNull, UndefValue>);
    const AddressSpace space = root == roots.end() ? AddressSpace::Private : spaceOf(objects, *root);
    if (space == AddressSpace::Private)
      continue;
    if (use.instruction->isAtomic())
      add(*use.instruction, Measure::Atomics, 1);
    else if (space == AddressSpace::Local)
      add(*use.instruction, use.writes ? Measure::LocalWrites : Measure::LocalReads, use.sizeBytes);
    else
      add(*use.instruction, use.writes ? Measure::GlobalWrites : Measure::GlobalReads, use.sizeBytes);
  }

  for (BasicBlock& block : *kernel.function)
    if (const auto found = costs.find(&block); found != costs.end())
      placeTally(block, *kernel.code.inspection, std::move(found->second));
}

void lowerTallies(Kernel& kernel) {
  std::vector<LineCosts>& tallies = kernel.code.inspection->tallies;
  const std::vector<LineCosts> unmerged = std::exchange(tallies, {});
  IRBuilder<> builder(&kernel.function->getEntryBlock().front());
  Value* counts =
      loadField(builder, inspectionFrame(kernel, builder), offsetof(InspectionFrame, tallies), builder.getPtrTy());
  for (BasicBlock& block : *kernel.function) {
    LineCosts merged;
    for (CallInst* tally : markersIn(block, tallyMarker)) {
      addCosts(merged, unmerged[constantOperand(*tally, 0)]);
      tally->eraseFromParent();
    }
    if (merged.empty())
      continue;
    // A ballot is the same in all lanes, so the gang adds it once.
    builder.SetInsertPoint(block.getTerminator());
    Value* active = callPrimitive(builder, Primitive::Ballot, builder.getInt64Ty(), builder.getTrue());
    Value* count = fieldAddress(builder, counts, tallies.size() * sizeof(std::uint64_t));
    Value* before = builder.CreateLoad(builder.getInt64Ty(), count);
    builder.CreateStore(builder.CreateAdd(before, builder.CreateUnaryIntrinsic(Intrinsic::ctpop, active)), count);
    tallies.push_back(std::move(merged));
  }
}

} // namespace clarify::compiler
