#include "compiler/inspect/debug_view.hpp"

#include "compiler/checks/concurrency/frame.hpp"
#include "compiler/inspect/plan.hpp"
#include "compiler/primitives.hpp"
#include "compiler/rename_sources.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace clarify::compiler {
namespace {

constexpr StringLiteral showMarker = "inspect.show";   ///< (offset in the view, value)
constexpr StringLiteral stopMarker = "inspect.stop";   ///< (whether this work-item is the one to stop at)
constexpr StringLiteral enterMarker = "inspect.enter"; ///< (view), where a work-item starts or goes on after a barrier
constexpr const char* pinMetadata = "clarify.pin";

/// The view starts with three of each.
constexpr std::array idNames{"global_id", "local_id", "group_id"};

void show(IRBuilderBase& builder, std::uint64_t offsetBytes, Value* value) {
  callMarker(builder, showMarker, {builder.getInt64(offsetBytes), value});
}

/// An instruction for the builder's line, which does nothing.
void holdLine(IRBuilderBase& builder, Value* view) {
  builder.CreateLoad(builder.getInt8Ty(), view, /*isVolatile=*/true);
}

void stopIf(Value* condition, Instruction& before, Value* view) {
  IRBuilder<> builder(&before);
  buildIf(builder, condition);
  builder.CreateIntrinsic(Intrinsic::debugtrap, {});
  holdLine(builder, view); // The debugger shows the line of the next instruction.
}

} // namespace

/// Presents each region of the cut kernel as an inlined call of its own. Regions repeat lines, and gdb gives a line
/// only one breakpoint in each call.
class DebugView::Describer {
public:
  Describer(Function& entry, DISubprogram& kernel, ArrayRef<Variable> variables)
      : entry_(entry), kernel_(&kernel), builder_(*entry.getParent(), true, kernel.getUnit()), variables_(variables),
        current_(IRBuilder<>(&entry.getEntryBlock().front()).CreateAlloca(PointerType::get(entry.getContext(), 0))) {
    entry.setSubprogram(builder_.createFunction(kernel.getUnit(), entry.getName(), "",
                                                builder_.createFile("<clarify>", ""), 0,
                                                builder_.createSubroutineType(builder_.getOrCreateTypeArray({})), 0,
                                                DINode::FlagArtificial, DISubprogram::SPFlagDefinition));
    builder_.finalizeSubprogram(entry.getSubprogram());

    DIType* ids = builder_.createArrayType(3 * 64UL, 0, builder_.createBasicType("size_t", 64, dwarf::DW_ATE_unsigned),
                                           builder_.getOrCreateArray(builder_.getOrCreateSubrange(0, 3)));
    SmallVector<Metadata*> members;
    for (const char* name : idNames)
      members.push_back(builder_.createMemberType(nullptr, name, nullptr, 0, ids->getSizeInBits(), 0,
                                                  members.size() * ids->getSizeInBits(), DINode::FlagZero, ids));
    idsType_ = builder_.createStructType(nullptr, "work_item_ids", nullptr, 0, members.size() * ids->getSizeInBits(), 0,
                                         DINode::FlagZero, nullptr, builder_.getOrCreateArray(members));
  }

  void run() {
    const SmallVector<CallInst*> entries = callsOf(entry_, enterMarker);
    for (CallInst* region : entries)
      splitAtFirstLine(*region);
    spreadLines();
    layOut();
    moveLocations(entries.front());
    for (CallInst* region : entries)
      for (const Variable& variable : variables_)
        if (variable.location)
          declare(cast<DILocalVariable>(variable.source), variable, moved(variable.location, region));
    for (const auto& [function, call] : calls_)
      declareShared(function, call);
    for (CallInst* region : entries) {
      IRBuilder<>(region).CreateStore(region->getArgOperand(0), current_);
      region->eraseFromParent();
    }
  }

private:
  static bool hasLine(const Instruction& instruction) { return isUsers(instruction.getDebugLoc()); }

  static void splitAtFirstLine(CallInst& region) {
    for (Instruction& earlier : make_range(region.getParent()->begin(), std::next(region.getIterator())))
      earlier.setDebugLoc({});
    for (BasicBlock* block : depth_first(region.getParent()))
      if (const auto first = find_if(*block, hasLine); first != block->end()) {
        block->splitBasicBlock(first);
        return block->getTerminator()->setDebugLoc({});
      }
  }

  /// What the checks add within a line belongs to it, or gdb would stop there once more after their code.
  void spreadLines() {
    DenseMap<const BasicBlock*, const DILocation*> atEnd;
    for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&entry_)) {
      const DILocation* last = pred_empty(block) ? nullptr : atEnd.lookup(*pred_begin(block));
      const auto agrees = [&](const BasicBlock* before) {
        const DILocation* other = atEnd.lookup(before);
        return other && other->getLine() == last->getLine() && other->getInlinedAt() == last->getInlinedAt();
      };
      if (last && (!all_of(predecessors(block), agrees) || !markersIn(*block, enterMarker).empty()))
        last = nullptr;
      for (Instruction& instruction : *block)
        instruction.setDebugLoc(last = hasLine(instruction) ? instruction.getDebugLoc().get() : last);
      atEnd[block] = last;
    }
  }

  /// gdb breaks at the lowest address of a function or a line, so that must be where it begins. Clarify's own code,
  /// which gives the parameters their values, comes last.
  void layOut() {
    const ReversePostOrderTraversal<Function*> order(&entry_);
    for (const bool isSource : {true, false})
      for (BasicBlock* block : drop_begin(order))
        if (any_of(*block, hasLine) == isSource)
          block->moveAfter(&entry_.back());
  }

  /// Code without a line stays in the scope of the code before it, so that stepping never seems to leave a function.
  void moveLocations(CallInst* firstRegion) {
    const DominatorTree dominators(entry_);
    const DILocation* start = DILocation::get(entry_.getContext(), 0, 0, kernel_);
    DenseMap<const BasicBlock*, std::pair<CallInst*, const DILocation*>> atEnd;
    for (const DomTreeNode* node : depth_first(dominators.getRootNode())) {
      BasicBlock& block = *node->getBlock();
      auto [region, last] = node->getIDom() ? atEnd.lookup(node->getIDom()->getBlock()) : std::pair(firstRegion, start);
      last = DILocation::get(entry_.getContext(), 0, 0, last->getScope(), last->getInlinedAt());
      if (const SmallVector<CallInst*> entries = markersIn(block, enterMarker); !entries.empty())
        region = entries.front();
      for (Instruction& instruction : block) {
        last = hasLine(instruction) ? instruction.getDebugLoc().get() : last;
        instruction.setDebugLoc(block.isEntryBlock() ? outside() : moved(last, region));
      }
      atEnd[&block] = {region, last};
    }
  }

  DILocation* outside() const { return DILocation::get(entry_.getContext(), 0, 0, entry_.getSubprogram()); }

  /// The same place, with the region for the outermost call.
  DILocation* moved(const DILocation* place, CallInst* region) {
    DILocation* call = movedCall(place->getInlinedAt(), region);
    calls_.insert({place->getScope()->getSubprogram(), call});
    return DILocation::get(entry_.getContext(), place->getLine(), place->getColumn(), place->getScope(), call);
  }

  DILocation* movedCall(const DILocation* call, CallInst* region) {
    if (DILocation* known = movedCalls_.lookup({call, region}))
      return known;
    const DILocation* place = call ? moved(call, region) : outside();
    return movedCalls_[{call, region}] = DILocation::getDistinct(
               entry_.getContext(), place->getLine(), place->getColumn(), place->getScope(), place->getInlinedAt());
  }

  void declare(DILocalVariable* source, const Variable& variable, const DILocation* place) {
    SmallVector<std::uint64_t> steps{dwarf::DW_OP_deref, dwarf::DW_OP_plus_uconst, variable.offsetBytes};
    if (variable.isAddress)
      steps.push_back(dwarf::DW_OP_deref);
    builder_.insertDeclare(current_, source, builder_.createExpression(steps), place,
                           entry_.getEntryBlock().getTerminator()->getIterator());
  }

  /// gdb looks no further than an inlined function for a name, so each gets these as variables of its own.
  void declareShared(DISubprogram* function, DILocation* call) {
    const DILocation* place = DILocation::get(entry_.getContext(), function->getLine(), 0, function, call);
    const auto local = [&](StringRef name, DIType* type) {
      return builder_.createAutoVariable(function, name, nullptr, 0, type);
    };
    declare(local("work_item", idsType_), {}, place);
    for (const Variable& variable : variables_) {
      const auto* owner = dyn_cast_or_null<DILocalScope>(variable.source->getScope());
      if (!variable.location && (!owner || owner->getSubprogram() == function))
        declare(local(variable.source->getName(), variable.source->getType()), variable, place);
    }
  }

  Function& entry_;
  DISubprogram* kernel_;
  DIBuilder builder_;
  ArrayRef<Variable> variables_;
  AllocaInst* current_;
  DIType* idsType_ = nullptr;
  DenseMap<std::pair<const DILocation*, CallInst*>, DILocation*> movedCalls_;
  SetVector<std::pair<DISubprogram*, DILocation*>> calls_;
};

DebugView::DebugView(Kernel& kernel)
    : kernel_(kernel), source_(kernel.function->getSubprogram()), sizeBytes_(idNames.size() * sizeof(Size3)) {
  Function& function = *kernel.function;
  const SmallVector<Declaration> declarations = findDeclarations(function);
  IRBuilder<> start(&function.getEntryBlock(), function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  start.SetCurrentDebugLocation({});
  for (const auto& [index, name] : enumerate(idNames))
    for (unsigned d = 0; d < 3; ++d)
      show(start, index * sizeof(Size3) + d * sizeof(std::uint64_t), callWorkItemFunction(start, name, d));

  for (const auto& [storage, source, location, inMemory] : declarations) {
    const std::uint64_t sizeBytes =
        inMemory ? sizeof(void*)
                 : function.getDataLayout().getTypeAllocSize(cast<AllocaInst>(storage)->getAllocatedType());
    const unsigned variable = addVariable({source, location, 0, inMemory}, sizeBytes);
    if (inMemory) {
      pin(start, storage, variable);
      continue;
    }
    for (User* user : storage->users())
      if (auto* store = dyn_cast<StoreInst>(user)) {
        IRBuilder<> builder(store);
        show(builder, variables_[variable].offsetBytes, store->getValueOperand());
      }
  }

  for (GlobalVariable& global : function.getParent()->globals()) {
    if (DIVariable* source = variableAt(&global); source && !source->getName().empty())
      pin(start, &global, addVariable({source, nullptr, 0, true}, sizeof(void*)));
    global.eraseMetadata(LLVMContext::MD_dbg);
  }
  if (const std::optional<Size3>& stopped = kernel.launch.inspection.stopped)
    callMarker(start, stopMarker, hasGlobalId(start, *stopped));
}

unsigned DebugView::addVariable(Variable variable, std::uint64_t sizeBytes) {
  variable.offsetBytes = alignTo(sizeBytes_, std::min(PowerOf2Ceil(sizeBytes | 1), limits::baseAlignmentBytes));
  sizeBytes_ = variable.offsetBytes + sizeBytes;
  variables_.push_back(variable);
  return variables_.size() - 1;
}

/// A load at an unknown index keeps a variable from being split, and unlike a call does not let its address escape.
void DebugView::pin(IRBuilderBase& start, Value* storage, unsigned variable) {
  Value* somewhere = start.CreatePtrAdd(storage, start.CreateFreeze(PoisonValue::get(start.getInt64Ty())));
  Instruction* load = unchecked(start.CreateLoad(start.getInt8Ty(), somewhere, /*isVolatile=*/true));
  load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(start.getContext(), {}));
  load->setMetadata(pinMetadata, MDNode::get(start.getContext(), ConstantAsMetadata::get(start.getInt32(variable))));
}

void DebugView::lower() {
  Function& function = *kernel_.function;
  IRBuilder<> builder(&function.getEntryBlock().front());
  builder.SetCurrentDebugLocation({});
  AllocaInst* view = builder.CreateAlloca(ArrayType::get(builder.getInt8Ty(), sizeBytes_));
  view->setAlignment(Align(limits::baseAlignmentBytes));
  callMarker(builder, enterMarker, view);
  for (CallInst* barrier : findCalls(function, Primitive::Barrier)) {
    builder.SetInsertPoint(barrier);
    holdLine(builder, view);
    builder.SetInsertPoint(barrier->getNextNode());
    builder.SetCurrentDebugLocation({});
    callMarker(builder, enterMarker, view);
  }

  const auto replaceByStore = [&](Instruction& marker, std::uint64_t offsetBytes, Value* value) {
    builder.SetInsertPoint(&marker);
    builder.CreateAlignedStore(value, fieldAddress(builder, view, offsetBytes), Align(1));
    marker.eraseFromParent();
  };
  for (CallInst* marker : callsOf(function, showMarker))
    replaceByStore(*marker, constantOperand(*marker, 0), marker->getArgOperand(1));
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    instruction.dropDbgRecords();
    if (const MDNode* pin = instruction.getMetadata(pinMetadata)) {
      Value* address = splitGuard(instruction.getOperand(0)).address;
      replaceByStore(instruction,
                     variables_[mdconst::extract<ConstantInt>(pin->getOperand(0))->getZExtValue()].offsetBytes,
                     cast<GetElementPtrInst>(address)->getPointerOperand());
    }
  }

  for (CallInst* stop : callsOf(function, stopMarker)) {
    // At the kernel's first line, when its parameters have their values.
    const auto atLine = [](const Instruction& instruction) { return isUsers(instruction.getDebugLoc()); };
    const auto first = find_if(instructions(function), atLine);
    Instruction& place = first != inst_end(function) ? *first : *stop;
    stopIf(stop->getArgOperand(0), place, view);
    stop->eraseFromParent();
  }
  reportFailures(view);
}

void DebugView::reportFailures(Value* view) {
  for (CallInst* test : findCalls(*kernel_.function, Primitive::Test)) {
    IRBuilder<> builder(SplitBlockAndInsertIfElse(test, std::next(test->getIterator()), false));
    builder.SetCurrentDebugLocation(test->getDebugLoc());
    Value* stops = callInspector(kernel_, builder, offsetof(InspectionFrame, testFails), builder.getInt8Ty(),
                                 {inspectionFrame(kernel_, builder), test->getArgOperand(0), kernel_.input(Input::Tile),
                                  kernel_.input(Input::Gang), test->getArgOperand(1), test->getArgOperand(3)});
    builder.GetInsertPoint()->setDebugLoc(test->getDebugLoc());
    stopIf(builder.CreateIsNotNull(stops), *builder.GetInsertPoint(), view);
  }
}

void DebugView::describe() {
  Function& entry = *kernel_.function;
  llvm::Module& module = *entry.getParent();
  EliminateUnreachableBlocks(entry);
  entry.setUWTableKind(UWTableKind::Async);
  entry.addFnAttr("frame-pointer", "all");
  for (DICompileUnit* unit : module.debug_compile_units())
    unit->replaceGlobalVariables({});
  Describer(entry, *source_, variables_).run();

  DebugInfoFinder found;
  found.processModule(module);
  for (DISubprogram* function : found.subprograms())
    function->replaceLinkageName(nullptr);
  renameSources(module, kernel_.launch.inspection.sourcePaths);
}

} // namespace clarify::compiler
