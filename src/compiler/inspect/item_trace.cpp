#include "compiler/inspect/item_trace.hpp"

#include "compiler/analysis/pointer_origins.hpp"
#include "compiler/checks/concurrency/frame.hpp"
#include "compiler/checks/memory_objects.hpp"
#include "compiler/checks/memory_uses.hpp"
#include "compiler/primitives.hpp"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace clarify::compiler {
namespace {

constexpr StringLiteral tracedMarker = "inspect.traced"; ///< (whether this work-item is the one)
constexpr StringLiteral noteMarker = "inspect.note";     ///< (event, values...), and later (event, word)

/// Appends the words of a value that is no pointer.
void appendWords(IRBuilderBase& builder, Value* value, SmallVectorImpl<Value*>& words) {
  const std::uint64_t bits = value->getType()->getPrimitiveSizeInBits();
  const unsigned count = divideCeil(bits, 64);
  Value* whole = builder.CreateBitCast(builder.CreateFreeze(value), builder.getIntNTy(bits));
  for (unsigned word = 0; word < count; ++word)
    words.push_back(builder.CreateZExtOrTrunc(builder.CreateLShr(whole, word * 64UL), builder.getInt64Ty()));
}

/// What a copy has just read or written, in pieces that the checks pass over.
void appendCopied(IRBuilderBase& builder, const MemoryUse& use, SmallVectorImpl<Value*>& values) {
  const std::uint64_t sizeBytes = std::min(use.sizeBytes, TraceEvent::mostValueBytes);
  for (std::uint64_t word = 0; word < sizeBytes; word += 8) {
    Value* all = builder.getInt64(0);
    for (std::uint64_t offset = word, bytes = 0; offset < std::min(word + 8, sizeBytes); offset += bytes) {
      bytes = bit_floor(std::min(word + 8, sizeBytes) - offset);
      Value* address = applyGuard(builder, fieldAddress(builder, use.address, offset), use.allowed);
      Value* piece = unchecked(builder.CreateAlignedLoad(builder.getIntNTy(bytes * 8), address, Align(1)));
      all = builder.CreateOr(
          all, builder.CreateShl(builder.CreateZExt(builder.CreateFreeze(piece), all->getType()), (offset - word) * 8));
    }
    values.push_back(all);
  }
}

Value* valueOf(IRBuilderBase& builder, Instruction& access) {
  if (auto* store = dyn_cast<StoreInst>(&access))
    return store->getValueOperand();
  return isa<AtomicCmpXchgInst>(access) ? builder.CreateExtractValue(&access, 0) : &access;
}

/// The check of initialisation fills a new variable like this.
bool marksUnset(const Instruction& access) {
  const auto* fill = dyn_cast<MemSetInst>(&access);
  return fill && primitiveOf(fill->getValue()) == Primitive::Unset;
}

bool isNotable(Type* type) { return type->isPointerTy() || type->getPrimitiveSizeInBits() != 0; }

} // namespace

/// Turns pointers into their objects and offsets.
class ItemTrace::Pointers {
public:
  explicit Pointers(ItemTrace& trace)
      : integer_(Type::getInt64Ty(trace.kernel_.function->getContext())),
        objects_(*trace.kernel_.function, integer_,
                 [&](Value* root) { return ConstantInt::get(integer_, trace.objectOf(root)); }),
        starts_(*trace.kernel_.function, integer_, [this](Value* root) { return startOf(root); }),
        offsets_(PointerCompanion::offsets(*trace.kernel_.function)) {}

  void append(IRBuilderBase& builder, Value* pointer, SmallVectorImpl<Value*>& words) {
    words.push_back(objects_.of(pointer));
    words.push_back(builder.CreateAdd(starts_.of(pointer), offsets_.of(pointer)));
  }

private:
  Value* startOf(Value* root) const {
    if (!isa<LoadInst, IntToPtrInst, ExtractValueInst>(root))
      return ConstantInt::get(integer_, 0);
    return IRBuilder<>(cast<Instruction>(root)->getNextNode()).CreatePtrToInt(root, integer_);
  }

  Type* integer_;
  PointerCompanion objects_;
  PointerCompanion starts_;
  PointerCompanion offsets_;
};

ItemTrace::ItemTrace(Kernel& kernel) : kernel_(kernel), plan_(*kernel.code.inspection), types_(plan_.types) {
  Function& function = *kernel.function;
  for (BasicBlock& block : function)
    noteLines(block);
  for (const Declaration& declaration : findDeclarations(function))
    if (!declaration.staysInMemory)
      noteAssignments(declaration);
  IRBuilder<> start(&function.getEntryBlock(), function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  callMarker(start, tracedMarker, hasGlobalId(start, kernel.launch.inspection.traced.value_or(Size3{})));
}

std::uint32_t ItemTrace::addObject(StringRef name, std::uint32_t type, std::int32_t parameter) {
  plan_.objects.push_back({name.str(), type, parameter});
  return plan_.objects.size() - 1;
}

std::uint32_t ItemTrace::objectOf(Value* root) {
  if (const auto found = objects_.find(root); found != objects_.end())
    return found->second;
  const MemoryObjects known(kernel_);
  if (isa<ConstantPointerNull, UndefValue>(root) || (!known.isKnown(root) && !known.isTrusted(root)))
    return TracedObject::unknown;

  std::uint32_t object = 0;
  if (const std::optional<unsigned> index = kernel_.parameterIndex(root)) {
    const std::uint32_t pointer = types_.of(kernel_.function->getSubprogram()->getType()->getTypeArray()[*index + 1]);
    object = known.isTrusted(root)
                 ? addObject("", 0)
                 : addObject(kernel_.info.parameters[*index].name, types_.arrayOf(plan_.types[pointer].element, 0),
                             static_cast<int>(*index));
  } else if (const DIVariable* variable = variableAt(root)) {
    object = addObject(variable->getName(), types_.of(variable->getType()));
  } else {
    object = addObject("", 0);
  }
  return objects_[root] = object;
}

void ItemTrace::note(IRBuilderBase& builder, TraceEvent event, ArrayRef<Value*> operands) {
  SmallVector<Value*> all{builder.getInt32(plan_.events.size())};
  all.append(operands.begin(), operands.end());
  callMarker(builder, noteMarker, all);
  plan_.events.push_back(std::move(event));
}

void ItemTrace::noteLines(BasicBlock& block) {
  const DILocation* last = nullptr;
  for (Instruction& instruction : block) {
    // Jumps and the ends of lifetimes stand at closing braces.
    const auto* jump = dyn_cast<BranchInst>(&instruction);
    const DILocation* place = instruction.getDebugLoc();
    if (!isUsers(place) || isa<PHINode, LifetimeIntrinsic>(instruction) || (jump && jump->isUnconditional()))
      continue;
    if (last && last->getLine() == place->getLine() && last->getFile() == place->getFile())
      continue;
    IRBuilder<> builder(&instruction);
    note(builder, {.place = placeOf(last = place)}, builder.getInt64(0));
  }
}

void ItemTrace::noteAssignments(const Declaration& declaration) {
  const std::uint32_t type = types_.of(declaration.variable->getType());
  // Images, samplers and events are described as pointers to types that have no definition.
  if (const SourceType& own = plan_.types[type]; own.kind == SourceType::Kind::Pointer && own.element != 0 &&
                                                 plan_.types[own.element].kind == SourceType::Kind::Opaque)
    return;
  const std::uint32_t object = addObject(declaration.variable->getName(), type);
  for (User* user : declaration.storage->users()) {
    auto* store = dyn_cast<StoreInst>(user);
    if (!store || !isNotable(store->getValueOperand()->getType()))
      continue;
    // Clang stores an argument with no place, so inlining gives it that of the call.
    const DILocation* place = store->getDebugLoc();
    if (!place ||
        (declaration.variable->isParameter() && place->getInlinedAt() != declaration.location->getInlinedAt()))
      place = declaration.location;
    IRBuilder<> builder(store);
    note(builder,
         {.kind = TraceEvent::Kind::Assignment,
          .place = placeOf(place),
          .variable = object,
          .type = types_.of(store->getValueOperand()->getType(), store->getDataLayout())},
         store->getValueOperand());
  }
}

void ItemTrace::noteAccesses() {
  PointerOrigins origins;
  const auto isNamed = [&](Value* root) {
    const std::uint32_t object = objectOf(root);
    return object == TracedObject::unknown || !plan_.objects[object].name.empty();
  };
  for (const MemoryUse& use : findMemoryUses(*kernel_.function)) {
    Instruction& access = *use.instruction;
    const Access plain = accessOf(access);
    if (!isUsers(access.getDebugLoc()) || marksUnset(access) || none_of(origins.roots(use.address), isNamed) ||
        (plain && !isNotable(plain.type)))
      continue;
    // A copy's source is read before the copy, which keeps it ahead of the destination.
    IRBuilder<> builder(plain || use.writes ? access.getNextNode() : &access);
    SmallVector<Value*> operands{use.address};
    plain ? operands.push_back(valueOf(builder, access)) : appendCopied(builder, use, operands);
    using enum TraceEvent::Kind;
    note(builder,
         {.kind = !use.writes ? Load
                  : use.reads ? Atomic
                              : Store,
          .place = placeOf(access.getDebugLoc()),
          .type = plain ? types_.of(plain.type, access.getDataLayout()) : types_.add({.sizeBytes = use.sizeBytes})},
         operands);
  }

  Pointers pointers(*this);
  for (CallInst* call : callsOf(*kernel_.function, noteMarker)) {
    IRBuilder<> builder(call);
    SmallVector<Value*> words;
    for (Value* operand : drop_begin(call->args()))
      operand->getType()->isPointerTy() ? pointers.append(builder, operand, words)
                                        : appendWords(builder, operand, words);
    plan_.events[constantOperand(*call, 0)].words = words.size();
    for (Value* word : words)
      callMarker(builder, noteMarker, {call->getArgOperand(0), word});
    call->eraseFromParent();
  }
}

void ItemTrace::lower() {
  CallInst* marker = callsOf(*kernel_.function, tracedMarker).front();
  Value* isTraced = marker->getArgOperand(0);
  marker->eraseFromParent();
  for (BasicBlock* block : to_vector(make_pointer_range(*kernel_.function))) {
    const SmallVector<CallInst*> notes = markersIn(*block, noteMarker);
    if (notes.empty())
      continue;
    IRBuilder<> builder(notes.back());
    buildIf(builder, isTraced);
    Value* frame = inspectionFrame(kernel_, builder);
    for (CallInst* call : notes) {
      callInspector(kernel_, builder, offsetof(InspectionFrame, note), builder.getVoidTy(),
                    {frame, call->getArgOperand(0), call->getArgOperand(1)});
      call->eraseFromParent();
    }
  }
}

} // namespace clarify::compiler
