#include "compiler/probes/dependence.hpp"

#include "compiler/device_limits.hpp"
#include "compiler/probes/stores.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace clarify::compiler {
namespace {

/// Everything that some values and objects can influence.
class Influence {
public:
  Influence(Function& kernel, const PostDominatorTree& joins) : joins_(joins) {
    for (Instruction& instruction : instructions(kernel)) {
      if (isa<StoreInst>(instruction) || !(isa<CallInst>(instruction) || instruction.mayReadFromMemory()))
        continue;
      for (const Value* operand : instruction.operands())
        if (operand->getType()->isPointerTy() && !isa<Function>(operand))
          for (const Value* object : objectsOf(operand))
            readers_[object].push_back(&instruction);
    }
  }

  /// Its result differs, though not what it writes.
  void addResult(Instruction& instruction) {
    for (User* user : instruction.users())
      add(*cast<Instruction>(user));
  }

  void add(Instruction& instruction) {
    if (reached_.insert(&instruction).second)
      pending_.push_back(&instruction);
  }

  void spread() {
    while (!pending_.empty()) {
      Instruction& instruction = *pending_.pop_back_val();
      addResult(instruction);
      for (const Store& store : storesOf(instruction))
        for (const Value* object : objectsOf(store.pointer))
          addObject(object);
      if (instruction.isTerminator() && instruction.getNumSuccessors() > 1)
        addControlled(*instruction.getParent());
    }
  }

  bool reaches(const Value* object) const { return objects_.contains(object) || objects_.contains(nullptr); }

private:
  void addObject(const Value* object) {
    if (!objects_.insert(object).second)
      return;
    for (const auto& [read, readers] : readers_)
      if (!object || !read || read == object)
        for (Instruction* reader : readers)
          add(*reader);
  }

  /// All that runs between a branch and the block where its ways meet again, and what they bring there.
  void addControlled(BasicBlock& branch) {
    const DomTreeNode* node = joins_.getNode(&branch);
    BasicBlock* join = node && node->getIDom() ? node->getIDom()->getBlock() : nullptr;
    SmallPtrSet<BasicBlock*, 16> seen{join};
    for (SmallVector<BasicBlock*> blocks(successors(&branch)); !blocks.empty();) {
      BasicBlock* block = blocks.pop_back_val();
      if (!seen.insert(block).second)
        continue;
      append_range(blocks, successors(block));
      for (Instruction& instruction : *block)
        add(instruction);
    }
    if (join)
      for (PHINode& phi : join->phis())
        add(phi);
  }

  const PostDominatorTree& joins_;
  DenseMap<const Value*, SmallVector<Instruction*>> readers_;
  DenseSet<const Instruction*> reached_;
  DenseSet<const Value*> objects_;
  SmallVector<Instruction*> pending_;
};

/// Atomics of one family give the same final value in any order. Empty for those that do not.
StringRef commutingFamily(const Instruction& atomic, StringRef name) {
  name.consume_back("_explicit");
  if (atomic.getType()->isFloatingPointTy())
    return "";
  return StringSwitch<StringRef>(name.rsplit('_').second)
      .Cases({"add", "sub", "inc", "dec"}, "add")
      .Case("min", "min")
      .Case("max", "max")
      .Case("and", "and")
      .Case("or", "or")
      .Case("xor", "xor")
      .Default("");
}

void addAtomics(Function& kernel, Influence& influence) {
  DenseMap<const Value*, StringRef> families;
  for (Instruction& instruction : instructions(kernel)) {
    const std::string name = builtInName(instruction);
    if (!isAtomicName(name) && !(instruction.isAtomic() && !isa<FenceInst>(instruction)))
      continue;
    influence.addResult(instruction);
    const StringRef family = commutingFamily(instruction, name);
    for (const Store& store : storesOf(instruction))
      for (const Value* object : objectsOf(store.pointer))
        if (family.empty() || families.try_emplace(object, family).first->second != family)
          influence.add(instruction);
  }
}

bool isBarrier(const Instruction& instruction) { return StringRef(builtInName(instruction)).ends_with("barrier"); }

/// The accesses to each object that is written, and is used both before and after a barrier that may not fence it.
/// Each barrier has a block to itself.
void addUnfenced(Function& kernel, Influence& influence, bool isLocal) {
  const std::uint64_t fence = isLocal ? 1 : 2; // CLK_LOCAL_MEM_FENCE, CLK_GLOBAL_MEM_FENCE
  df_iterator_default_set<BasicBlock*> before;
  df_iterator_default_set<BasicBlock*> after;
  for (BasicBlock& block : kernel) {
    if (!isBarrier(block.front()))
      continue;
    // One that names the scope may leave work-items out.
    const auto* flags = dyn_cast<ConstantInt>(block.front().getOperand(0));
    if (!flags || (flags->getZExtValue() & fence) == 0 || cast<CallInst>(block.front()).arg_size() > 1) {
      std::ignore = range_size(inverse_depth_first_ext(&block, before));
      std::ignore = range_size(depth_first_ext(&block, after));
    }
  }

  DenseMap<const Value*, SmallVector<Instruction*>> accesses;
  for (Instruction& instruction : instructions(kernel))
    for (const Value* operand : instruction.operands())
      if (instruction.mayReadOrWriteMemory() && operand->getType()->isPointerTy() && !isa<Function>(operand))
        for (const Value* object : objectsOf(operand))
          accesses[object].push_back(&instruction);
  const SmallVector<Instruction*> unknown = accesses.lookup(nullptr);
  for (auto& [object, users] : accesses) {
    if (object && (isa<AllocaInst>(object) || mayBeOutput(*object) == isLocal))
      continue;
    append_range(users, unknown);
    const auto isIn = [&](const auto& blocks) {
      return any_of(users, [&](Instruction* user) { return blocks.contains(user->getParent()); });
    };
    if (isIn(before) && isIn(after) && any_of(users, [](Instruction* user) { return !storesOf(*user).empty(); }))
      for (Instruction* user : users)
        influence.add(*user);
  }
}

void isolateBarriers(Function& kernel) {
  SmallVector<Instruction*> barriers(make_pointer_range(make_filter_range(instructions(kernel), isBarrier)));
  for (Instruction* barrier : barriers)
    barrier->getParent()->splitBasicBlock(barrier)->splitBasicBlock(barrier->getNextNode());
}

/// The distance between two pointers, and their alignment in a buffer up to its own, are the same on every device.
bool revealsAddress(const Instruction& instruction) {
  using namespace PatternMatch;
  if (const auto* store = dyn_cast<StoreInst>(&instruction))
    return store->getValueOperand()->getType()->isPointerTy() && mayBeOutput(*store->getPointerOperand()) &&
           !all_of(objectsOf(store->getPointerOperand()),
                   [](const Value* at) { return isa_and_nonnull<AllocaInst>(at); });
  const auto small = m_SpecificInt_ICMP(ICmpInst::ICMP_ULE, APInt(64, limits::baseAlignmentBytes));
  if (!isa<PtrToIntInst>(instruction))
    return false;
  const bool isInBuffer = all_of(objectsOf(instruction.getOperand(0)), [](const Value* object) {
    return isa_and_nonnull<Argument>(object) && mayBeOutput(*object);
  });
  return !all_of(instruction.users(), [&](const User* user) {
    return match(user, m_Sub(m_PtrToInt(m_Value()), m_PtrToInt(m_Value()))) ||
           (isInBuffer && (match(user, m_And(m_Value(), small)) || match(user, m_URem(m_Value(), small))));
  });
}

bool isSource(const Instruction& instruction, Choice choice) {
  const std::string name = builtInName(instruction);
  const auto mentions = [&](StringRef part) { return StringRef(name).contains(part); };
  switch (choice) {
  case Choice::LocalSize: return mentions("_local_") || mentions("group");
  case Choice::SubGroups: return mentions("sub_group");
  case Choice::Addresses: return revealsAddress(instruction);
  default: return false;
  }
}

} // namespace

void findDependences(Function& kernel, KernelAnalysis& analysis) {
  isolateBarriers(kernel);
  const PostDominatorTree joins(kernel);
  for (unsigned index = 0; index < choiceCount; ++index) {
    const auto choice = static_cast<Choice>(index);
    Influence influence(kernel, joins);
    if (choice == Choice::AtomicOrder)
      addAtomics(kernel, influence);
    if (choice == Choice::Fences)
      for (const bool isLocal : {false, true})
        addUnfenced(kernel, influence, isLocal);
    for (Instruction& instruction : instructions(kernel))
      if (isSource(instruction, choice)) {
        influence.add(instruction);
        analysis.usesSubGroups |= choice == Choice::SubGroups;
      }
    influence.spread();
    for (const Argument& parameter : kernel.args())
      analysis.outputs[parameter.getArgNo()].choices[index] = influence.reaches(&parameter);
    analysis.outputs.back().choices[index] = influence.reaches(nullptr);
  }
}

} // namespace clarify::compiler
