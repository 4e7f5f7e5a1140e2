#include "compiler/checks/concurrency/touch.hpp"

#include "compiler/checks/concurrency/frame.hpp"
#include "compiler/checks/concurrency/sources.hpp"
#include "compiler/jit/target.hpp"
#include "compiler/marker_calls.hpp"
#include "compiler/prepare/root_addresses.hpp"
#include "compiler/primitives.hpp"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <map>

using namespace llvm;

namespace clarify::compiler {
namespace {

constexpr StringLiteral touchName = "clarify_touch";
/// Each costs tens of milliseconds to compile once it is vectorised. Those in the deepest loops get the chance.
constexpr int mostInlineTests = 8;
constexpr std::size_t mostVectorizedTouches = 200;

Touch touchOf(CallInst& call) {
  const auto value = [&](unsigned index) { return call.getArgOperand(index); };
  return {constantOperand(call, 0),
          constantOperand(call, 1),
          constantOperand(call, 2) != 0,
          constantOperand(call, 3) != 0,
          value(4),
          value(5),
          value(6),
          value(7),
          value(8),
          value(9),
          value(10)};
}

/// Says what an access may do with the record that it finds, without the runtime.
class InlineTest {
public:
  InlineTest(IRBuilder<>& builder, const Kernel& kernel, const Touch& touch, Value* old)
      : builder_(builder), kernel_(kernel), plan_(kernel.code.concurrency), touch_(touch), old_(old),
        access_(plan_.accesses[touch.access]), isLocal_(kernel.code.isLocalAccess(touch.access)),
        differences_(builder.CreateXor(old, touch.record)) {}

  bool isLocal() const { return isLocal_; }

  /// The old records are of no more use.
  Value* replaces() {
    Value* stale = before(isLocal_ ? touch_.fenced : loadStampField(builder_, offsetof(StampLayout, firstUnit)));
    if (touch_.atomic)
      return stale;
    // A store may forget any access that it comes after, a load only other loads.
    const std::uint64_t kept = record::foreign | (touch_.writes ? 0 : record::kindMask | record::crowded);
    Value* ordered = builder_.getFalse();
    if (touch_.writes)
      ordered = both(sameWorkItem(), lacks(record::crowded));
    if (plan_.countsEpochs && !isLocal_)
      ordered = either(ordered, inUnitBefore(touch_.writes ? touch_.fenced : touch_.epochStart));
    if (touch_.writes && hasUnfencedEpochs())
      ordered = either(ordered, both(inUnitBefore(touch_.epochStart), lacks(record::writes | record::crowded)));
    return either(stale, both(ordered, lacks(kept)));
  }

  /// The old records already conflict with all that this access would.
  Value* addsNothing() {
    if (touch_.atomic)
      return either(agrees(record::stampMask | record::kindMask), isSettled());
    if (touch_.writes)
      return isNeverRead() ? both(isSettled(), agrees(plan_.details().hashMask())) : builder_.getFalse();
    Value* own = agrees(record::stampMask | record::atomic);
    if (hasUnfencedEpochs()) {
      Value* unfencedStore = both(builder_.CreateNot(before(touch_.fenced)), has(record::writes));
      own = either(own, both(both(sameWorkItem(), lacks(record::atomic)), unfencedStore));
    }
    return either(own, isSettled());
  }

private:
  Value* both(Value* a, Value* b) { return builder_.CreateAnd(a, b); }
  Value* either(Value* a, Value* b) { return builder_.CreateOr(a, b); }
  Value* lacks(std::uint64_t flags) { return builder_.CreateIsNull(builder_.CreateAnd(old_, flags)); }
  Value* has(std::uint64_t flag) { return builder_.CreateNot(lacks(flag)); }
  Value* agrees(std::uint64_t mask) { return builder_.CreateIsNull(builder_.CreateAnd(differences_, mask)); }
  Value* before(Value* stamp) { return builder_.CreateICmpULT(old_, stamp); }
  Value* inUnitBefore(Value* stamp) { return both(before(stamp), builder_.CreateNot(before(touch_.unitStart))); }
  bool hasUnfencedEpochs() const { return touch_.fenced != touch_.epochStart; }

  Value* sameWorkItem() {
    if (!hasUnfencedEpochs())
      return agrees(record::stampMask);
    Value* epoch = loadStampField(builder_, offsetof(StampLayout, epoch) + offsetof(StampLayout::Counter, mask));
    return builder_.CreateIsNull(builder_.CreateAnd(differences_, builder_.CreateXor(epoch, record::stampMask)));
  }

  Value* isSettled() {
    const Scope scope = touch_.atomic ? access_.scope : Scope::Device;
    Value* applies = builder_.getFalse();
    if (scope >= Scope::WorkGroup && kernel_.code.tiling.kind != Tiling::Kind::Gangs)
      applies = builder_.CreateICmpULT(builder_.CreateXor(old_, touch_.epochStart), epochStep());
    if (scope == Scope::Device && !isLocal_)
      applies = either(applies, has(record::foreign));
    return both(both(has(record::settled), agrees(record::kindMask)), applies);
  }

  Value* epochStep() {
    return loadStampField(builder_, offsetof(StampLayout, epoch) + offsetof(StampLayout::Counter, step));
  }

  /// The runtime must otherwise learn who stores a value that others store too, since those may read it back.
  bool isNeverRead() const {
    return !access_.updates && none_of(plan_.accesses, [&](const ShadowedAccess& other) {
      return plan_.objects[other.object].pool == plan_.objects[access_.object].pool &&
             !kernel_.code.sites[other.site].writes;
    });
  }

  IRBuilder<>& builder_;
  const Kernel& kernel_;
  const ConcurrencyPlan& plan_;
  const Touch& touch_;
  Value* old_;
  const ShadowedAccess& access_;
  bool isLocal_;
  Value* differences_;
};

Value* loadCells(IRBuilderBase& builder, unsigned object) {
  Value* table =
      loadField(builder, loadConcurrencyFrame(builder), offsetof(ConcurrencyFrame, cells), builder.getPtrTy());
  auto* cells = cast<Instruction>(loadField(builder, table, object * sizeof(void*), builder.getPtrTy()));
  cells->setMetadata(objectStartMetadata, MDNode::get(builder.getContext(), {}));
  return cells;
}

Instruction* tagged(Instruction* access) {
  access->setMetadata(LLVMContext::MD_tbaa, aliasTag(access->getContext(), "race shadow"));
  access->setNoSanitizeMetadata();
  return access;
}

/// Volatile, because one work-item cannot tell what the other lanes do to the cell.
Value* loadRecord(IRBuilderBase& builder, Value* cell, Value* allowed) {
  Value* pointer = applyGuard(builder, cell, allowed == builder.getTrue() ? nullptr : allowed);
  return tagged(builder.CreateLoad(builder.getInt64Ty(), pointer, true));
}

void buildTest(const Kernel& kernel, const Touch& touch, Instruction* place) {
  IRBuilder<> builder(&place->getFunction()->getEntryBlock().front());
  Value* cells = loadCells(builder, kernel.code.concurrency.accesses[touch.access].object);
  builder.SetInsertPoint(place);
  Value* index = touch.cell;
  if (touch.cellCount > 1) {
    const auto [body, counter] =
        SplitBlockAndInsertSimpleForLoop(builder.getInt64(touch.cellCount), place->getIterator());
    builder.SetInsertPoint(body);
    index = builder.CreateAdd(index, counter);
  }

  Value* cell = builder.CreateGEP(builder.getInt64Ty(), cells, index);
  Value* old = loadRecord(builder, cell, touch.allowed);
  InlineTest test(builder, kernel, touch, old);
  Value* replaces = builder.CreateLogicalAnd(touch.allowed, test.replaces());
  Value* unsettled = builder.CreateLogicalAnd(touch.allowed, builder.CreateNot(test.addsNothing()));

  BasicBlock* before = builder.GetInsertBlock();
  Instruction* rest = &*builder.GetInsertPoint();
  buildIf(builder, replaces);
  Value* lost = nullptr;
  if (test.isLocal()) {
    tagged(builder.CreateStore(touch.record, cell, true));
    lost = builder.CreateICmpNE(loadRecord(builder, cell, builder.getTrue()), touch.record);
  } else {
    // Or two threads that come at the same instant would miss each other.
    Instruction* exchange = tagged(builder.CreateAtomicCmpXchg(cell, old, touch.record, MaybeAlign(),
                                                               AtomicOrdering::Monotonic, AtomicOrdering::Monotonic));
    lost = builder.CreateICmpNE(builder.CreateExtractValue(exchange, 0), old);
  }
  BasicBlock* replaced = builder.GetInsertBlock();

  builder.SetInsertPoint(rest);
  PHINode* needsJudging = builder.CreatePHI(builder.getInt1Ty(), 2);
  needsJudging->addIncoming(unsettled, before);
  needsJudging->addIncoming(lost, replaced);
  buildIf(builder, needsJudging);
  CallInst* judge =
      callRuntime(builder, offsetof(ConcurrencyFrame, judge), {index, touch.record, touch.fenced, touch.subFenced});
  judge->setMemoryEffects(MemoryEffects::unknown());
  judge->addFnAttr(Attribute::Cold);
  tagged(judge);
}

/// Whether `value` looks as if it were the same for neighbouring work-items.
bool ignoresFirstId(Value* value) {
  const auto sources = sourcesOf(value, [](Instruction&) { return true; });
  return sources.size() <= mostSourceSteps && none_of(sources, [](Instruction* source) {
           return primitiveOf(source) == Primitive::Item && constantOperand(cast<CallInst>(*source), 0) == 0;
         });
}

/// Gives the place for the rest of a plain read's test, which a cell that many have read in this launch skips.
Instruction* skipIfReadByMany(const Kernel& kernel, const Touch& touch, Instruction* place) {
  IRBuilder<> builder(&place->getFunction()->getEntryBlock().front());
  Value* cells = loadCells(builder, kernel.code.concurrency.accesses[touch.access].object);
  builder.SetInsertPoint(place);
  Value* old = loadRecord(builder, builder.CreateGEP(builder.getInt64Ty(), cells, touch.cell), touch.allowed);
  Value* isStale = builder.CreateICmpULT(old, loadStampField(builder, offsetof(StampLayout, firstUnit)));
  Value* isOther = builder.CreateICmpNE(builder.CreateAnd(old, record::readByMany | record::kindMask),
                                        builder.getInt64(record::readByMany));
  return SplitBlockAndInsertIfThen(builder.CreateLogicalAnd(touch.allowed, builder.CreateOr(isStale, isOther)),
                                   place->getIterator(), false);
}

void buildInlineTest(const Kernel& kernel, const Touch& touch, Instruction* place) {
  if (!touch.writes && !touch.atomic && touch.cellCount == 1 && !kernel.code.isLocalAccess(touch.access))
    place = skipIfReadByMany(kernel, touch, place);
  if (touch.writes || !ignoresFirstId(touch.cell))
    return buildTest(kernel, touch, place);
  // Where all lanes read one place, two of them go first and settle its cell. Else each would race to claim it.
  for (const CmpInst::Predicate turn : {CmpInst::ICMP_ULT, CmpInst::ICMP_UGE}) {
    IRBuilder<> builder(place);
    Value* lane = callPrimitive(builder, Primitive::Lane, builder.getInt64Ty());
    Instruction* next =
        SplitBlockAndInsertIfThen(builder.CreateICmp(turn, lane, builder.getInt64(2)), place->getIterator(), false);
    buildTest(kernel, touch, next);
  }
}

/// Makes the test for one work-item at a time, in a function that the touches of one kind share.
class SharedTests {
public:
  explicit SharedTests(const Kernel& kernel) : kernel_(kernel) {}

  void call(const Touch& touch, Instruction* place) {
    const ShadowedAccess& access = kernel_.code.concurrency.accesses[touch.access];
    const SmallVector<Value*> operands{kernel_.input(Input::Frame),
                                       kernel_.input(Input::Worker),
                                       touch.cell,
                                       touch.record,
                                       touch.fenced,
                                       touch.subFenced};
    Function*& function = functions_[{access.object, access.scope, access.updates, touch.writes, touch.atomic,
                                      touch.cellCount, touch.fenced == touch.epochStart}];
    if (!function)
      function = create(touch, operands);
    IRBuilder<> builder(place);
    if (touch.allowed != builder.getTrue())
      buildIf(builder, touch.allowed);
    tagged(builder.CreateCall(function, operands));
  }

private:
  Function* create(Touch touch, ArrayRef<Value*> operands) const {
    LLVMContext& context = kernel_.function->getContext();
    const auto types = map_to_vector(operands, [](Value* operand) { return operand->getType(); });
    Function* function = Function::Create(FunctionType::get(Type::getVoidTy(context), types, false),
                                          Function::InternalLinkage, "touch", kernel_.function->getParent());
    Target::configure(*function);
    IRBuilder<> builder(BasicBlock::Create(context, "", function));
    Instruction* end = builder.CreateRetVoid();
    builder.SetInsertPoint(end);

    const bool alwaysFenced = touch.fenced == touch.epochStart;
    const auto startOf = [&](std::uint64_t stepOffsetBytes) {
      return builder.CreateAnd(touch.record, builder.CreateNeg(loadStampField(builder, stepOffsetBytes)));
    };
    touch.allowed = builder.getTrue();
    touch.cell = function->getArg(2);
    touch.record = function->getArg(3);
    touch.fenced = function->getArg(4);
    touch.subFenced = function->getArg(5);
    touch.unitStart = startOf(offsetof(StampLayout, unitStep));
    touch.epochStart =
        alwaysFenced ? touch.fenced : startOf(offsetof(StampLayout, epoch) + offsetof(StampLayout::Counter, step));
    buildTest(kernel_, touch, end);
    return function;
  }

  const Kernel& kernel_;
  std::map<std::tuple<std::uint32_t, Scope, bool, bool, bool, std::uint64_t, bool>, Function*> functions_;
};

} // namespace

Instruction* insertTouch(IRBuilderBase& builder, const Touch& touch) {
  return callMarker(builder, touchName,
                    {builder.getInt64(touch.access), builder.getInt64(touch.cellCount), builder.getInt1(touch.writes),
                     builder.getInt1(touch.atomic), touch.cell, touch.allowed, touch.record, touch.unitStart,
                     touch.epochStart, touch.fenced, touch.subFenced});
}

bool isTouch(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  return call && call->getCalledOperand()->getName() == touchName;
}

bool isFullOfTouches(Function& function) { return callsOf(function, touchName).size() > mostVectorizedTouches; }

void lowerTouches(Kernel& kernel) {
  const SmallVector<CallInst*> calls = callsOf(*kernel.function, touchName);
  if (calls.empty())
    return;
  const LoopInfo loops{DominatorTree(*kernel.function)};
  const auto depths = map_to_vector(calls, [&](CallInst* call) { return loops.getLoopDepth(call->getParent()); });
  SharedTests shared(kernel);
  for (const auto [call, depth] : zip_equal(calls, depths)) {
    const auto isAsDeep = [least = depth](unsigned other) { return other >= least; };
    if (count_if(depths, isAsDeep) <= mostInlineTests && !kernel.launch.plain)
      buildInlineTest(kernel, touchOf(*call), call);
    else
      shared.call(touchOf(*call), call);
    call->eraseFromParent();
  }
}

} // namespace clarify::compiler
