#include "compiler/checks/concurrency/races.hpp"

#include "compiler/analysis/pointer_origins.hpp"
#include "compiler/checks/concurrency/frame.hpp"
#include "compiler/checks/concurrency/influences.hpp"
#include "compiler/checks/concurrency/proofs.hpp"
#include "compiler/checks/concurrency/sources.hpp"
#include "compiler/checks/concurrency/steering.hpp"
#include "compiler/checks/concurrency/synchronization.hpp"
#include "compiler/checks/concurrency/touch.hpp"
#include "compiler/checks/concurrency/value_hash.hpp"
#include "compiler/checks/concurrency/witnesses.hpp"
#include "compiler/checks/memory_objects.hpp"
#include "compiler/primitives.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/KnownBits.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace clarify::compiler {
namespace {

constexpr std::uint64_t mostHashedCopyBytes = 64;

/// The plain read that starts a compare-and-exchange loop is only a guess, which the exchange then tests.
void dropGuesses(std::vector<SharedAccess>& accesses) {
  DenseSet<std::pair<Instruction*, Value*>> guesses;
  const auto keepsValue = [](Instruction& step) { return isa<PHINode, CastInst, FreezeInst, SelectInst>(step); };
  for (const SharedAccess& access : accesses)
    if (auto* exchange = dyn_cast<AtomicCmpXchgInst>(access.instruction))
      for (Instruction* source : sourcesOf(exchange->getCompareOperand(), keepsValue))
        guesses.insert({source, access.pool});
  erase_if(accesses, [&](const SharedAccess& access) {
    return !access.atomic && guesses.contains({access.instruction, access.pool});
  });
}

/// In `x += 1` the store stands for the load too: whatever races with the load races with the store.
void mergeUpdates(std::vector<SharedAccess>& accesses) {
  DenseMap<std::pair<Value*, Value*>, SharedAccess*> loads;
  for (SharedAccess& access : accesses) {
    if (access.atomic || isa<MemIntrinsic>(access.instruction))
      continue;
    SharedAccess*& load = loads[{access.address, access.root}];
    if (access.writes && load && load->bytes == access.bytes &&
        load->instruction->getDebugLoc() == access.instruction->getDebugLoc() &&
        load->instruction->getParent() == access.instruction->getParent() &&
        none_of(make_range(load->instruction->getIterator(), access.instruction->getIterator()),
                [](Instruction& between) {
                  return between.isAtomic() || (isa<CallInst>(between) && cast<CallInst>(between).isConvergent());
                })) {
      access.updates = true;
      load->instruction = nullptr;
    }
    load = access.writes ? nullptr : &access;
  }
  erase_if(accesses, [](const SharedAccess& access) { return !access.instruction; });
}

/// `offset / 2^shift`, taken inside sums and products where that is exact, so that it keeps its stride.
Value* divide(IRBuilder<>& builder, Value* offset, unsigned shift) {
  Value* a = nullptr;
  Value* b = nullptr;
  const APInt* factor = nullptr;
  const auto isMultiple = [&](Value* value) {
    return computeKnownBits(value, builder.GetInsertBlock()->getDataLayout()).countMinTrailingZeros() >= shift;
  };
  if (shift == 0)
    return offset;
  if (match(offset, m_Add(m_Value(a), m_Value(b))) && (isMultiple(a) || isMultiple(b)))
    return builder.CreateAdd(divide(builder, a, shift), divide(builder, b, shift));
  if (match(offset, m_Mul(m_Value(a), m_APInt(factor))) && factor->countr_zero() >= shift)
    return builder.CreateMul(a, builder.getInt(factor->ashr(shift)));
  return builder.CreateAShr(offset, shift);
}

Value* hashOfStored(IRBuilder<>& builder, const SharedAccess& access) {
  Value* hash = builder.getInt32(0);
  if (auto* store = dyn_cast<StoreInst>(access.instruction))
    return mixIntoHash(builder, hash, store->getValueOperand());
  auto* transfer = dyn_cast<MemTransferInst>(access.instruction);
  if (!transfer)
    return mixIntoHash(builder, hash, cast<MemSetInst>(access.instruction)->getValue());
  const std::uint64_t bytes = std::min(access.bytes, mostHashedCopyBytes);
  const std::uint64_t pieceBytes = MinAlign(bytes, 4);
  const auto [source, allowed] = splitGuard(transfer->getRawSource());
  for (std::uint64_t offset = 0; offset < bytes; offset += pieceBytes) {
    LoadInst* piece =
        builder.CreateAlignedLoad(builder.getIntNTy(pieceBytes * 8),
                                  applyGuard(builder, fieldAddress(builder, source, offset), allowed), Align(1));
    piece->setNoSanitizeMetadata();
    hash = mixIntoHash(builder, hash, piece);
  }
  return hash;
}

class RaceInstrumenter {
public:
  RaceInstrumenter(Kernel& kernel, Clock& clock, ArrayRef<BarrierMark> barriers, ArrayRef<SharedAccess> accesses)
      : kernel_(kernel), plan_(kernel.code.concurrency), clock_(clock), barriers_(barriers), accesses_(accesses),
        objects_(kernel), offsets_(PointerCompanion::offsets(*kernel.function)),
        rootNumbers_(*kernel.function, Type::getInt32Ty(kernel.function->getContext()),
                     [this](Value* root) { return numberOf(root); }) {}

  void run() {
    auto [shadowed, hasManyWriters] =
        kernel_.launch.plain ? Unproved{to_vector(seq<unsigned>(accesses_.size())), BitVector(accesses_.size(), true)}
                             : findUnprovedAccesses(kernel_, objects_, accesses_);
    if (shadowed.size() > record::mostSites)
      shadowed.truncate(record::mostSites);
    if (shadowed.empty())
      return;
    details_ = record::Details(shadowed.size());
    const Influences influences(kernel_, objects_);
    logSynchronization(kernel_, clock_, barriers_);
    if (!kernel_.launch.plain && !plan_.synchronizes)
      plan_.steering = findSteering(kernel_, accesses_, shadowed);
    for (const unsigned index : shadowed)
      narrowGranule(accesses_[index]);
    findUnrecordedStores(shadowed);
    countBarriers();
    const Witnesses witnesses(kernel_);
    SmallVector<std::pair<Instruction*, SmallVector<unsigned, 3>>> witnessed;
    for (const unsigned index : shadowed) {
      Instruction* added = touch(accesses_[index], influences);
      // Those who all store one value may read it back, so two of them could not stand for another reader.
      if (!hasManyWriters[index])
        witnessed.emplace_back(added, witnesses.dimensionsOf(accesses_[index]));
    }
    for (const auto& [added, dimensions] : witnessed)
      leaveToWitnesses(kernel_, added, dimensions);
  }

private:
  /// Each access covers whole granules. Where that cannot be shown, it is trusted to be aligned for its scalar type.
  void narrowGranule(const SharedAccess& access) {
    const unsigned zeros = access.isLocated()
                               ? 0
                               : computeKnownBits(offsets_.of(access.address), access.instruction->getDataLayout())
                                     .countMinTrailingZeros();
    const std::uint64_t alignment = std::max(access.alignment.value(), std::uint64_t{1} << std::min(zeros, 16U));
    std::uint64_t& granule = granules_.try_emplace(access.pool, limits::baseAlignmentBytes).first->second;
    granule = MinAlign(granule, MinAlign(access.bytes, alignment));
  }

  void findUnrecordedStores(ArrayRef<unsigned> shadowed) {
    const DenseSet<unsigned> recorded(shadowed.begin(), shadowed.end());
    for (const auto [index, access] : enumerate(accesses_))
      if (access.writes && !recorded.contains(index))
        poolsWithProvedStores_.insert(access.pool);
  }

  void countBarriers() {
    unsigned count = 0;
    for (BasicBlock* block : ReversePostOrderTraversal<Function*>(kernel_.function))
      for (Instruction& instruction : *block) {
        count += primitiveOf(&instruction) == Primitive::Barrier;
        if (instruction.mayReadOrWriteMemory())
          barriersBefore_[&instruction] = count;
      }
  }

  Constant* numberOf(Value* root) {
    return ConstantInt::get(Type::getInt32Ty(root->getContext()),
                            roots_.try_emplace(root, roots_.size()).first->second);
  }

  unsigned sharedObject(const SharedAccess& access) {
    const SharedObject object{
        objects_.indexOf(access.object), static_cast<std::uint32_t>(granules_.find(access.pool) - granules_.begin()),
        static_cast<std::uint32_t>(granules_[access.pool]), !poolsWithProvedStores_.contains(access.pool)};
    if (!is_contained(plan_.objects, object))
      plan_.objects.push_back(object);
    return find(plan_.objects, object) - plan_.objects.begin();
  }

  /// Whether the access happens, and to this root.
  Value* reaches(IRBuilder<>& builder, const SharedAccess& access, Value* offset) {
    Value* allowed = access.allowed ? access.allowed : builder.getTrue();
    if (access.hasOtherRoots)
      allowed = builder.CreateLogicalAnd(allowed,
                                         builder.CreateICmpEQ(rootNumbers_.of(access.address), numberOf(access.root)));
    if (access.isLocated())
      return builder.CreateLogicalAnd(allowed, builder.CreateIsNotNeg(offset));
    if (kernel_.checks(Check::OutOfBounds) || access.isImage())
      return allowed;
    Value* room = builder.CreateBinaryIntrinsic(Intrinsic::usub_sat, objects_.sizeOf(access.root),
                                                builder.getInt64(access.bytes - 1));
    return builder.CreateLogicalAnd(allowed, builder.CreateICmpULT(offset, room));
  }

  Instruction* touch(const SharedAccess& access, const Influences& influences) {
    Value* offset = offsets_.of(access.address);
    const unsigned number = plan_.accesses.size();
    const Instruction* subscript = dyn_cast<GetElementPtrInst>(access.address);
    const DebugLoc& place = access.instruction->getDebugLoc();
    const bool sameLine = subscript && subscript->getDebugLoc() && place &&
                          subscript->getDebugLoc().getLine() == place.getLine() &&
                          subscript->getDebugLoc().getInlinedAt() == place.getInlinedAt();
    plan_.accesses.push_back(
        {.site = kernel_.addSite({.writes = access.writes}, sameLine ? *subscript : *access.instruction),
         .object = sharedObject(access),
         .bytes = static_cast<std::uint32_t>(access.bytes),
         .barriersBefore = barriersBefore_.lookup(access.instruction),
         .scope = access.scope,
         .updates = access.updates,
         .inCopy = access.inCopy,
         .followsMeeting = influences.followsMeeting(*access.instruction),
         .addressSources = access.isLocated() ? allMemories : influences.on(access.address)});

    IRBuilder<> builder(access.instruction);
    if (access.isLocated())
      offset = callRuntime(builder, offsetof(ConcurrencyFrame, locate), {access.address}, /*givesWord=*/true);
    // Any work-item may do a copy's work, so its accesses must not pass for those of the one that does here.
    Value* stamp = access.inCopy ? clock_.neighbourStamp(builder) : clock_.stamp(builder);
    Value* details = builder.getInt32(number << details_.siteShift | (access.writes ? record::writes : 0) |
                                      (access.atomic ? record::atomic : 0));
    if (access.writes && !access.atomic && !access.updates) {
      Value* hash = builder.CreateLShr(hashOfStored(builder, access), 32 - details_.siteShift);
      details = builder.CreateOr(builder.CreateAnd(hash, details_.hashMask()), details);
    }

    // An image has a cell for each pixel, which is moved in one access.
    const std::uint64_t granuleBytes = access.isImage() ? access.bytes : granules_[access.pool];
    const unsigned fences = access.isLocal() ? LocalFence : access.isImage() ? ImageFence | GlobalFence : GlobalFence;
    return insertTouch(builder, {.access = number,
                                 .cellCount = access.bytes / granuleBytes,
                                 .writes = access.writes,
                                 .atomic = access.atomic,
                                 .cell = divide(builder, offset, Log2_64(granuleBytes)),
                                 .allowed = reaches(builder, access, offset),
                                 .record = builder.CreateAdd(stamp, builder.CreateZExt(details, builder.getInt64Ty())),
                                 .unitStart = clock_.unitStart(),
                                 .epochStart = clock_.epochStart(builder),
                                 .fenced = clock_.fenced(builder, fences),
                                 .subFenced = clock_.subFenced(builder, fences)});
  }

  Kernel& kernel_;
  ConcurrencyPlan& plan_;
  Clock& clock_;
  ArrayRef<BarrierMark> barriers_;
  ArrayRef<SharedAccess> accesses_;
  MemoryObjects objects_;
  PointerCompanion offsets_;
  DenseMap<Value*, unsigned> roots_;
  PointerCompanion rootNumbers_;
  MapVector<Value*, std::uint64_t> granules_; ///< By pool, in bytes.
  DenseSet<Value*> poolsWithProvedStores_;
  DenseMap<Instruction*, unsigned> barriersBefore_;
  record::Details details_{0};
};

} // namespace

void touchSharedAccesses(Kernel& kernel, Clock& clock, ArrayRef<BarrierMark> barriers,
                         std::vector<SharedAccess> accesses) {
  dropGuesses(accesses);
  mergeUpdates(accesses);
  RaceInstrumenter(kernel, clock, barriers, accesses).run();
}

} // namespace clarify::compiler
