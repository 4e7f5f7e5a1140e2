#include "compiler/prepare/offer_tallies.hpp"

#include "compiler/analysis/pointer_origins.hpp"
#include "compiler/primitives.hpp"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <map>

using namespace llvm;

namespace clarify::compiler {
namespace {

/// Each update is built twice, which a kernel that is made of them does not repay.
constexpr std::size_t mostUpdates = 32;

std::optional<Tally::Kind> kindOf(const AtomicRMWInst& update) {
  switch (update.getOperation()) {
  case AtomicRMWInst::Add:
  case AtomicRMWInst::Sub: return Tally::Kind::Add;
  case AtomicRMWInst::And: return Tally::Kind::And;
  case AtomicRMWInst::Or: return Tally::Kind::Or;
  case AtomicRMWInst::Xor: return Tally::Kind::Xor;
  case AtomicRMWInst::Min: return Tally::Kind::Min;
  case AtomicRMWInst::Max: return Tally::Kind::Max;
  case AtomicRMWInst::UMin: return Tally::Kind::UnsignedMin;
  case AtomicRMWInst::UMax: return Tally::Kind::UnsignedMax;
  default: return std::nullopt;
  }
}

/// What `access` would make of the parameter, if it were the only one.
std::optional<Tally> tallyOf(const Kernel& kernel, const Access& access, unsigned parameter) {
  const auto* update = dyn_cast<AtomicRMWInst>(access.instruction);
  const auto* address = dyn_cast<GetElementPtrInst>(splitGuard(*access.pointer).address);
  const auto kind = update && update->use_empty() ? kindOf(*update) : std::nullopt;
  if (!kind || !address || address->getPointerOperand() != kernel.input(Input::Parameters, parameter))
    return std::nullopt;
  return Tally{parameter, *kind, static_cast<std::uint8_t>(access.sizeBytes())};
}

/// Whether the parameter points at the start of a buffer that no other parameter reaches.
bool standsAlone(const Kernel& kernel, unsigned parameter) {
  const ParameterFacts& facts = kernel.launch.parameters[parameter];
  const auto overlaps = [&](const ParameterFacts& other) { return other.aliasClass == facts.aliasClass; };
  return kernel.info.parameters[parameter].space == AddressSpace::Global && facts.value == 0 &&
         count_if(kernel.launch.parameters, overlaps) == 1;
}

bool mayPointAnywhere(const Value* root) {
  const auto* instruction = dyn_cast<Instruction>(root);
  return instruction ? !isa<AllocaInst>(root) && !instruction->hasMetadata(objectStartMetadata)
                     : isa<ConstantExpr>(root);
}

void offerCopy(Kernel& kernel, const Tally& tally, ArrayRef<Access> updates) {
  IRBuilder<> builder(&kernel.function->getEntryBlock().front());
  const std::uint64_t field = argumentOffsets(kernel.info)[tally.parameter] + offsetof(PointerSlot, tally);
  Type* pointerType = kernel.input(Input::Parameters, tally.parameter)->getType();
  auto* copy = cast<Instruction>(loadField(builder, kernel.input(Input::Frame), field, pointerType));
  copy->setMetadata(objectStartMetadata, MDNode::get(builder.getContext(), {}));
  Value* hasCopy = builder.CreateIsNotNull(copy);

  for (const Access& update : updates) {
    Instruction* own = nullptr;
    Instruction* shared = nullptr;
    SplitBlockAndInsertIfThenElse(hasCopy, update.instruction, &own, &shared);
    update.instruction->moveBefore(shared->getIterator());

    const auto [address, allowed] = splitGuard(*update.pointer);
    builder.SetInsertPoint(own);
    Instruction* place = builder.Insert(cast<Instruction>(address)->clone());
    place->setOperand(0, copy);
    auto* plain = cast<AtomicRMWInst>(update.instruction->clone());
    plain->setOperand(0, applyGuard(builder, place, allowed));
    plain->setSyncScopeID(SyncScope::SingleThread);
    builder.Insert(plain);
  }
  kernel.code.tallies.push_back(tally);
}

} // namespace

void offerTallies(Kernel& kernel) {
  PointerOrigins origins;
  std::map<unsigned, SmallVector<Access>> byParameter;
  for (const Access& access : findAccesses(*kernel.function)) {
    for (Value* root : origins.roots(*access.pointer)) {
      if (const auto parameter = kernel.parameterIndex(root))
        byParameter[*parameter].push_back(access);
      else if (mayPointAnywhere(root) && !access.instruction->hasMetadata(LLVMContext::MD_nosanitize))
        return;
    }
  }
  for (const auto& [parameter, accesses] : byParameter) {
    const std::optional<Tally> tally = tallyOf(kernel, accesses.front(), parameter);
    const auto agrees = [&](const Access& access) { return tallyOf(kernel, access, parameter) == tally; };
    if (tally && accesses.size() <= mostUpdates && standsAlone(kernel, parameter) && all_of(accesses, agrees))
      offerCopy(kernel, *tally, accesses);
  }
}

} // namespace clarify::compiler
