#include "compiler/checks/uninitialized/taint.hpp"

#include "compiler/checks/memory_objects.hpp"
#include "compiler/checks/source_notes.hpp"
#include "compiler/checks/uninitialized/coverage.hpp"
#include "compiler/primitives.hpp"
#include "support/volume.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace clarify::compiler {
namespace {

using Contents = ParameterFacts::Contents;

/// At least the object's size, if that is known.
std::optional<std::uint64_t> sizeOf(const Kernel& kernel, Value* root) {
  const DataLayout& layout = kernel.function->getDataLayout();
  if (auto* variable = dyn_cast<AllocaInst>(root))
    return variable->getAllocationSize(layout)->getFixedValue();
  if (auto* variable = dyn_cast<GlobalVariable>(root))
    return layout.getTypeAllocSize(variable->getValueType()).getFixedValue();
  const Size3& items = kernel.launch.localSize;
  const std::uint64_t bytesPerItem = kernel.launch.parameters[*kernel.parameterIndex(root)].localBytesPerItem;
  return bytesPerItem > 0 ? std::optional(bytesPerItem * volume(items)) : std::nullopt;
}

bool mayFollow(const Instruction& later, const Instruction& earlier) {
  if (later.getParent() == earlier.getParent() && earlier.comesBefore(&later))
    return true;
  SmallSetVector<const BasicBlock*, 16> blocks(from_range, successors(earlier.getParent()));
  for (std::size_t i = 0; i < blocks.size() && !blocks.contains(later.getParent()); ++i)
    blocks.insert_range(successors(blocks[i]));
  return blocks.contains(later.getParent());
}

bool onlyMoves(const Instruction& instruction) {
  return isa<PHINode, SelectInst, FreezeInst, BitCastInst, ZExtInst, TruncInst, ExtractElementInst, InsertElementInst,
             ShuffleVectorInst, ExtractValueInst, InsertValueInst>(instruction) ||
         repeatsByte(instruction);
}

} // namespace

bool repeatsByte(const Instruction& instruction) {
  using namespace PatternMatch;
  Value* byte = nullptr;
  return match(&instruction, m_Mul(m_ZExt(m_Value(byte)), m_ConstantInt())) && primitiveOf(byte) == Primitive::Unset &&
         instruction.getName().contains("isplat");
}

Taint::Taint(Kernel& kernel) : kernel_(kernel) {
  findObjects();
  dropUnfollowed();
  findSources();
  while (!pending_.empty()) {
    Value* value = pending_.pop_back_val();
    for (llvm::Use& use : value->uses())
      propagate(use, of(value));
  }
}

bool Taint::mayOverlap(const Object& a, const Object& b) const {
  return a.buffer && b.buffer &&
         kernel_.launch.parameters[*a.buffer].aliasClass == kernel_.launch.parameters[*b.buffer].aliasClass;
}

Taint::Object* Taint::objectAt(Value* root) {
  const auto [entry, isNew] = byRoot_.try_emplace(root);
  if (!isNew)
    return entry->second;
  const std::optional<unsigned> parameter = kernel_.parameterIndex(root);
  if (isa<AllocaInst>(root) || (isInLocalSpace(root) && (parameter || isa<GlobalVariable>(root))))
    entry->second = &objects_.emplace_back(Object{root});
  else if (parameter && kernel_.launch.parameters[*parameter].contents != Contents::NotFollowed)
    entry->second = &objects_.emplace_back(Object{root, parameter});
  return entry->second;
}

void Taint::findObjects() {
  const MemoryObjects known(kernel_);
  PointerOrigins origins;
  bool writesAnywhere = false;
  for (const MemoryUse& access : findMemoryUses(*kernel_.function)) {
    if (auto* reset = dyn_cast<MemSetInst>(access.instruction);
        reset && primitiveOf(reset->getValue()) == Primitive::Unset) {
      objectAt(origins.onlyRoot(access.address))->resets.push_back(reset);
      continue;
    }
    Use& use = uses_.emplace_back(Use{access});
    if (use.reads)
      reads_[use.instruction] = &use;
    if (use.writes)
      writes_[use.instruction] = &use;
    bool isMixed = false;
    for (Value* root : origins.roots(use.address)) {
      if (Object* object = objectAt(root)) {
        use.objects.push_back(object);
        object->uses.push_back(&use);
        isMixed |= object->buffer.has_value() != use.reachesBuffer();
      } else if (!isa<ConstantPointerNull, UndefValue>(root)) {
        isMixed = true;
        writesAnywhere |= use.writes && !known.isKnown(root) && !known.isTrusted(root);
      }
    }
    if (!isMixed)
      continue;
    for (Object* object : use.objects) {
      object->followed &= !use.writes;
      object->uses.pop_back();
    }
    use.objects.clear();
  }
  if (writesAnywhere)
    giveUpOnEscapes();
}

void Taint::giveUpOnEscapes() {
  for (unsigned index = 0; index < kernel_.info.parameters.size(); ++index)
    if (Object* object = objectAt(kernel_.input(Input::Parameters, index)); object && object->buffer)
      object->followed = false;
  PointerOrigins origins;
  for (Instruction& instruction : instructions(*kernel_.function)) {
    if (!isa<StoreInst, PtrToIntInst, InsertValueInst, InsertElementInst>(instruction))
      continue;
    Value* kept = instruction.getOperand(isa<InsertValueInst, InsertElementInst>(instruction) ? 1 : 0);
    for (Value* root : kept->getType()->isPointerTy() ? origins.roots(kept) : ArrayRef<Value*>())
      if (Object* object = objectAt(root))
        object->followed = false;
  }
}

void Taint::dropUnfollowed() {
  SmallVector<Object*> lost;
  const auto lose = [&](Object& object) {
    if (std::exchange(object.followed, false))
      lost.push_back(&object);
  };
  for (Object& object : objects_)
    if (!object.followed)
      lost.push_back(&object);
  while (!lost.empty()) {
    const Object* object = lost.pop_back_val();
    for (Use* use : object->uses)
      for (Object* other : std::exchange(use->objects, {}))
        if (use->writes)
          lose(*other);
    for (Object& other : objects_)
      if (mayOverlap(*object, other))
        lose(other);
  }
}

void Taint::findSources() {
  for (CallInst* unset : findCalls(*kernel_.function, Primitive::Unset))
    raise(unset, Level::Copied);

  std::optional<Coverage> coverage;
  for (Object& object : objects_) {
    const auto* variable = dyn_cast<GlobalVariable>(object.root);
    const bool startsUnset = object.buffer ? kernel_.launch.parameters[*object.buffer].contents == Contents::Partial
                             : isInLocalSpace(object.root) ? !variable || !variable->hasAttribute(trustedAttribute)
                                                           : !object.resets.empty();
    if (!object.followed || !startsUnset)
      continue;
    SmallVector<Instruction*> completions;
    if (const auto size = object.buffer || kernel_.launch.plain ? std::nullopt : sizeOf(kernel_, object.root)) {
      SmallVector<const MemoryUse*> stores;
      copy_if(object.uses, std::back_inserter(stores),
              [](Use* use) { return !use->reads && use->objects.size() == 1; });
      if (!coverage)
        coverage.emplace(kernel_);
      completions = coverage->findCompletions(stores, *size, isInLocalSpace(object.root));
    }
    for (Use* use : object.uses)
      if (use->reads && (completions.empty() || !coverage->follows(*use->instruction, completions)))
        raiseRead(*use, Level::Copied);
  }
}

void Taint::raise(Value* value, Level level) {
  if (Level& known = levels_[value]; known < level) {
    known = level;
    pending_.push_back(value);
  }
}

void Taint::raiseRead(Use& use, Level level) {
  if (use.read >= level || use.objects.empty())
    return;
  use.read = level;
  for (Object* object : use.objects)
    requireShadow(*object);
  if (isa<MemTransferInst>(use.instruction))
    return raiseWrite(*use.instruction, level);
  raise(use.instruction, level);
  if (use.writes)
    raiseWrite(*use.instruction, Level::Computed);
}

void Taint::raiseWrite(const Instruction& instruction, Level level) {
  const Use* write = writtenBy(instruction);
  if (!write)
    return;
  if (write->reachesBuffer())
    return raiseReloads(*write);
  for (Object* object : write->objects) {
    if (object->stored >= level)
      continue;
    object->stored = level;
    for (Use* use : object->uses)
      if (use->reads)
        raiseRead(*use, level);
  }
}

/// A buffer that was complete may hold something uninitialised from this store on.
void Taint::raiseReloads(const Use& write) {
  for (const Object& object : objects_) {
    if (none_of(write.objects, [&](const Object* each) { return mayOverlap(*each, object); }))
      continue;
    for (Use* use : object.uses)
      if (!use->writes && use->read == Level::None && mayFollow(*use->instruction, *write.instruction))
        raiseRead(*use, Level::Copied);
  }
}

void Taint::requireShadow(Object& object) {
  if (object.buffer || std::exchange(object.needsShadow, true))
    return;
  for (Use* use : object.uses)
    for (Object* other : use->objects)
      requireShadow(*other);
}

void Taint::propagate(llvm::Use& use, Level level) {
  auto& user = *cast<Instruction>(use.getUser());
  const Primitive primitive = primitiveOf(&user);
  if (const Access access = accessOf(user)) {
    // The library may look an uninitialised value up in a table, or in an image.
    if (access.pointer != &use)
      raiseWrite(user, level);
    else if (isa<LoadInst>(user) && !isInSource(user))
      raise(&user, Level::Computed);
  } else if (primitive == Primitive::None ? !user.getType()->isVoidTy() && !user.mayWriteToMemory()
                                          : primitive == Primitive::Guard || primitive == Primitive::Shuffle) {
    raise(&user, onlyMoves(user) ? level : Level::Computed);
  }
}

} // namespace clarify::compiler
