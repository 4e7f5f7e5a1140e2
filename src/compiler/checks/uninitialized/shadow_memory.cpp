#include "compiler/checks/uninitialized/shadow_memory.hpp"

#include "compiler/checks/memory_objects.hpp"
#include "compiler/checks/operand_test.hpp"
#include "compiler/checks/uninitialized/shadow_values.hpp"
#include "compiler/primitives.hpp"
#include "compiler/shadow_byte.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace clarify::compiler {
namespace {

/// A larger array stays in memory, where the optimiser cannot make anything of its being undefined.
constexpr std::uint64_t mostZeroedBytes = 1024;

/// A kernel with more stores to buffers than this always stores their shadows: branches would slow its compilation.
constexpr std::size_t mostFlaggedStores = 48;

Align alignmentOf(const Instruction& access) {
  if (isa<LoadInst, StoreInst>(access))
    return getLoadStoreAlignment(&access);
  return isa<AtomicRMWInst>(access) ? cast<AtomicRMWInst>(access).getAlign()
                                    : cast<AtomicCmpXchgInst>(access).getAlign();
}

Value* flagOf(IRBuilder<>& builder, const Taint::Object& buffer) {
  return shadowData(builder, *buffer.buffer, offsetof(PointerSlot, shadowFlag));
}

/// The first instruction of the entry block after `start` and the variables, which are moved up to stay in that block.
Instruction& findFirstEffect(BasicBlock& entry, Instruction& start) {
  for (Instruction& instruction : make_early_inc_range(make_range(std::next(start.getIterator()), entry.end())))
    if (isa<AllocaInst>(instruction))
      instruction.moveBefore(start.getIterator());
  return *start.getNextNode();
}

/// A shadow as a buffer holds it: without its origin, which means nothing to other kernels.
Value* asStored(IRBuilder<>& builder, Value* value, bool isResult) {
  Constant* origins = repeatByte(value->getType(), shadow::originBits);
  Value* stored = builder.CreateAnd(builder.CreateAdd(builder.CreateAnd(value, origins), origins),
                                    repeatByte(value->getType(), shadow::storedBit));
  Value* result = isResult ? builder.CreateShl(stored, 1)
                           : builder.CreateAnd(value, repeatByte(value->getType(), shadow::resultBit));
  return builder.CreateOr(builder.CreateOr(stored, result), builder.CreateSub(stored, builder.CreateLShr(stored, 6)));
}

} // namespace

ShadowMemory::ShadowMemory(Kernel& kernel, const Taint& taint, UnsetOrigins& origins)
    : kernel_(kernel), taint_(taint), origins_(origins), start_(&kernel.function->getEntryBlock().front()),
      offsets_(PointerCompanion::offsets(*kernel.function)),
      bases_(*kernel.function, start_.getPtrTy(static_cast<unsigned>(AddressSpace::Generic)),
             [this](Value* root) {
               return start_.CreateAddrSpaceCast(shadowOfRoot(root),
                                                 start_.getPtrTy(static_cast<unsigned>(AddressSpace::Generic)));
             }),
      tags_(*kernel.function, start_.getInt8Ty(),
            [this](Value* root) { return start_.getInt8(isa<Argument>(root) ? origins_.tagOf(root) : 0); }),
      parameters_(*kernel.function, start_.getInt32Ty(),
                  [this](Value* root) { return start_.getInt32(kernel_.parameterIndex(root).value_or(0)); }) {
  start_.SetCurrentDebugLocation({});
  start_.SetInsertPoint(start_.CreateAlloca(start_.getInt8Ty()));
  for (const Taint::Object& object : taint.objects()) {
    if (object.needsShadow)
      createVariable(object);
    if (object.buffer)
      bufferStores_ += count_if(object.uses, [](const Taint::Use* use) { return use->writes; });
    if (object.buffer && !object.followed)
      kernel.code.unfollowedBuffers.push_back(*object.buffer);
  }
}

void ShadowMemory::createVariable(const Taint::Object& object) {
  const DataLayout& layout = kernel_.function->getDataLayout();
  Value*& shadow = roots_[object.root];
  if (auto* variable = dyn_cast<AllocaInst>(object.root)) {
    shadow = start_.Insert(variable->clone(), variable->getName() + ".shadow");
    if (object.resets.empty())
      unchecked(start_.CreateMemSet(shadow, start_.getInt8(0), variable->getAllocationSize(layout)->getFixedValue(),
                                    variable->getAlign()));
    for (MemSetInst* reset : object.resets) {
      IRBuilder<> builder(reset);
      unchecked(builder.CreateMemSet(builder.CreatePtrAdd(shadow, offsets_.of(reset->getRawDest())),
                                     builder.getInt8(origins_.tagOf(reset->getValue())), reset->getLength(),
                                     reset->getDestAlign()));
    }
  } else if (auto* variable = dyn_cast<GlobalVariable>(object.root)) {
    Type* type = ArrayType::get(start_.getInt8Ty(),
                                alignTo(layout.getTypeAllocSize(variable->getValueType()), shadow::blockBytes));
    auto* copy = new GlobalVariable(*variable->getParent(), type, false, GlobalValue::InternalLinkage,
                                    UndefValue::get(type), variable->getName() + ".shadow", nullptr,
                                    GlobalValue::NotThreadLocal, variable->getAddressSpace());
    copy->setAlignment(variable->getAlign());
    copy->addAttribute(trustedAttribute);
    shadow = copy;
  } else {
    shadow =
        start_.CreatePtrAdd(object.root, loadField(start_, kernel_.input(Input::Frame),
                                                   argumentOffsets(kernel_.info)[*kernel_.parameterIndex(object.root)] +
                                                       offsetof(PointerSlot, shadow),
                                                   start_.getInt64Ty()));
  }
}

Value* ShadowMemory::shadowOfRoot(Value* root) {
  Value*& shadow = roots_[root];
  if (const auto parameter = kernel_.parameterIndex(root); !shadow)
    shadow = parameter ? shadowData(start_, *parameter, offsetof(PointerSlot, shadow)) : root;
  return shadow;
}

Value* ShadowMemory::addressOf(IRBuilder<>& builder, const Taint::Use& use) {
  Value* base = use.objects.size() == 1 ? shadowOfRoot(use.objects.front()->root) : bases_.of(use.address);
  return applyGuard(builder, builder.CreatePtrAdd(base, offsets_.of(use.address)), use.allowed);
}

/// If the kernel reads the shadow too, or the buffer is not known.
bool ShadowMemory::isAlwaysStored(const Taint::Use& use) const {
  const std::vector<ParameterFacts>& parameters = kernel_.launch.parameters;
  return bufferStores_ > mostFlaggedStores || use.objects.size() > 1 ||
         any_of(parameters, [&](const ParameterFacts& other) {
           return other.contents == ParameterFacts::Contents::Partial &&
                  other.aliasClass == parameters[*use.objects.front()->buffer].aliasClass;
         });
}

Value* ShadowMemory::load(IRBuilder<>& builder, const Taint::Use& use, Type* type) {
  const auto isAwaited = [&](const BufferStore& store) {
    return !isAlwaysStored(*store.use) && any_of(use.objects, [&](const Taint::Object* object) {
      return taint_.mayOverlap(*object, *store.use->objects.front());
    });
  };
  if (any_of(unsettled_, isAwaited))
    settleBefore(*use.instruction);
  Value* loaded = unchecked(builder.CreateAlignedLoad(type, addressOf(builder, use), alignmentOf(*use.instruction)));
  if (!use.reachesBuffer())
    return loaded;
  Value* kept = builder.CreateOr(tags_.of(use.address), shadow::storedBit | shadow::resultBit);
  kept = builder.CreateMul(builder.CreateZExt(kept, type->getScalarType()), repeatByte(type->getScalarType(), 1));
  auto* vector = dyn_cast<FixedVectorType>(type);
  return builder.CreateAnd(loaded, vector ? builder.CreateVectorSplat(vector->getNumElements(), kept) : kept);
}

void ShadowMemory::store(IRBuilder<>& builder, const Taint::Use& use, Value* shadow, bool isResult) {
  if (use.reachesBuffer()) {
    unsettled_.push_back({&use, shadow, isResult});
    if (isAlwaysStored(use))
      storeInBuffer(builder, unsettled_.back());
  } else if (!use.objects.empty() && use.objects.front()->needsShadow) {
    unchecked(builder.CreateAlignedStore(shadow, addressOf(builder, use), alignmentOf(*use.instruction)));
  }
}

void ShadowMemory::copy(IRBuilder<>& builder, const Taint::Use& target, const Taint::Use* source) {
  if (target.reachesBuffer())
    return store(builder, target, nullptr, false);
  if (target.objects.empty() || !target.objects.front()->needsShadow)
    return;
  Value* address = addressOf(builder, target);
  auto& original = cast<MemIntrinsic>(*target.instruction);
  if (!source || source->read == Taint::Level::None) {
    unchecked(builder.CreateMemSet(address, builder.getInt8(0), target.sizeBytes, original.getDestAlign()));
    return;
  }
  unchecked(builder.CreateMemTransferInst(original.getIntrinsicID(), address, original.getDestAlign(),
                                          addressOf(builder, *source), cast<MemTransferInst>(original).getSourceAlign(),
                                          original.getLength()));
}

void ShadowMemory::storeInBuffer(IRBuilder<>& builder, const BufferStore& store) {
  const Taint::Use& use = *store.use;
  Value* address = addressOf(builder, use);
  if (!store.shadow) {
    unchecked(builder.CreateMemSet(address, builder.getInt8(0), use.sizeBytes,
                                   cast<MemIntrinsic>(use.instruction)->getDestAlign()));
    return;
  }
  unchecked(builder.CreateAlignedStore(asStored(builder, store.shadow, store.isResult), address,
                                       alignmentOf(*use.instruction)));
}

void ShadowMemory::settleBefore(Instruction& instruction) {
  if (!unsettled_.empty())
    settlements_.emplace_back(&instruction, std::exchange(unsettled_, {}));
}

/// Tells the runtime which store has put something uninitialised into which buffer.
void ShadowMemory::recordTaint(Instruction& before, ArrayRef<BufferStore> stores) {
  IRBuilder<> builder(&before);
  SmallVector<std::pair<const BufferStore*, Value*>> suspects;
  Value* any = builder.getInt32(0);
  for (const BufferStore& store : stores) {
    if (!store.shadow || isClean(store.shadow))
      continue;
    suspects.emplace_back(&store, convertShadow(builder, store.shadow, builder.getInt32Ty()));
    any = builder.CreateOr(suspects.back().second, any);
  }
  if (suspects.empty())
    return;
  // The runtime sets the flag too, which is early enough if no store looks at it.
  const bool setsFlag = bufferStores_ <= mostFlaggedStores;
  Instruction* cold = setsFlag ? onlyIf(builder.CreateFreeze(builder.CreateIsNotNull(any)), before) : &before;
  builder.SetInsertPoint(cold);
  for (const auto& [store, shadow] : suspects) {
    const Taint::Use& use = *store->use;
    const bool isComputed = use.reads || taint_.of(use.instruction->getOperand(0)) == Taint::Level::Computed;
    const Site::Kind kind = !store->isResult ? Site::Kind::UnsetPart
                            : isComputed     ? Site::Kind::UnsetResult
                                             : Site::Kind::UnsetCopy;
    requireBelow(kernel_, {.kind = kind}, use.place(), *cold, shadow, builder.getTrue(), parameters_.of(use.address));
    if (setsFlag)
      for (const Taint::Object* buffer : use.objects)
        unchecked(builder.CreateStore(builder.getInt32(1), flagOf(builder, *buffer)));
  }
}

void ShadowMemory::storeWhileFlagged(Instruction& before, ArrayRef<BufferStore> stores) {
  SmallMapVector<const Taint::Object*, Instruction*, 4> blocks;
  for (const BufferStore& store : stores) {
    if (isAlwaysStored(*store.use))
      continue;
    const Taint::Object& buffer = *store.use->objects.front();
    Instruction*& end = blocks[&buffer];
    IRBuilder<> builder(&before);
    if (!end)
      end = onlyIf(builder.CreateIsNotNull(unchecked(builder.CreateLoad(builder.getInt32Ty(), flagOf(start_, buffer)))),
                   before);
    builder.SetInsertPoint(end);
    storeInBuffer(builder, store);
  }
}

/// The group's first work-item does it, and runs before or in step with all the others.
void ShadowMemory::fillLocalShadows() {
  Instruction* end = nullptr;
  for (const Taint::Object& object : taint_.objects()) {
    if (!object.needsShadow || isa<AllocaInst>(object.root))
      continue;
    if (!end) {
      IRBuilder<> builder(&findFirstEffect(kernel_.function->getEntryBlock(), *start_.GetInsertPoint()));
      Value* ids = ConstantInt::get(kernel_.idType(builder.getContext()), 0);
      for (unsigned d = 0; d < 3; ++d)
        if (kernel_.code.tiling.items[d] > 1)
          ids = builder.CreateOr(callPrimitive(builder, Primitive::Item, ids->getType(), {builder.getInt32(d)}), ids);
      end = onlyIf(builder.CreateIsNull(ids), *builder.GetInsertPoint());
    }
    MemoryObjects objects(kernel_);
    if (!objects.isTrusted(object.root))
      origins_.noteAccesses(object);
    IRBuilder<> builder(end);
    Value* size = builder.CreateAdd(objects.sizeOf(object.root), builder.getInt64(shadow::blockBytes - 1));
    const auto [body, index] = SplitBlockAndInsertSimpleForLoop(
        builder.CreateUDiv(size, builder.getInt64(shadow::blockBytes)), end->getIterator());
    builder.SetInsertPoint(body);
    Type* block = FixedVectorType::get(builder.getInt64Ty(), shadow::blockBytes / sizeof(std::uint64_t));
    unchecked(
        builder.CreateAlignedStore(repeatByte(block, objects.isTrusted(object.root) ? 0 : origins_.tagOf(object.root)),
                                   builder.CreateGEP(block, roots_[object.root], index), Align(1)));
  }
}

void ShadowMemory::finish() {
  fillLocalShadows();
  for (const auto& [before, stores] : settlements_) {
    recordTaint(*before, stores);
    storeWhileFlagged(*before, stores);
  }
  for (const Taint::Object& object : taint_.objects())
    for (MemSetInst* reset : object.resets)
      if (!object.needsShadow || cast<ConstantInt>(reset->getLength())->getZExtValue() > mostZeroedBytes)
        reset->eraseFromParent();
}

} // namespace clarify::compiler
