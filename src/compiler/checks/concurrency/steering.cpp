#include "compiler/checks/concurrency/steering.hpp"

#include "compiler/analysis/pointer_origins.hpp"
#include "compiler/primitives.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include <set>

using namespace llvm;

namespace clarify::compiler {
namespace {

/// All that some instructions depend on, through values, branches and memory.
class Slice {
public:
  explicit Slice(const Kernel& kernel) : kernel_(kernel), argumentOffsets_(argumentOffsets(kernel.info)) {
    findControllers();
    findWriters();
  }

  void addValue(Value* value) {
    if (auto* instruction = dyn_cast_or_null<Instruction>(value))
      instructions_.insert(instruction);
  }

  /// Whether, and how often, `block` runs.
  void addReaching(BasicBlock* block) {
    if (reached_.insert(block).second)
      instructions_.insert_range(controllers_[block]);
  }

  std::optional<std::vector<std::uint32_t>> close() {
    for (std::size_t i = 0; i < instructions_.size(); ++i)
      if (!follow(*instructions_[i]))
        return std::nullopt;
    return std::vector(parameters_.begin(), parameters_.end());
  }

private:
  void findControllers() {
    const PostDominatorTree joins(*kernel_.function);
    for (BasicBlock& block : *kernel_.function)
      for (BasicBlock* successor : successors(&block))
        for (const DomTreeNode* node = joins.getNode(successor); node && node != joins.getNode(&block)->getIDom();
             node = node->getIDom())
          controllers_[node->getBlock()].push_back(block.getTerminator());
  }

  void findWriters() {
    for (Instruction& instruction : instructions(*kernel_.function)) {
      if (!instruction.mayWriteToMemory() || instruction.isLifetimeStartOrEnd())
        continue;
      const auto* transfer = dyn_cast<MemTransferInst>(&instruction);
      for (Use& operand : instruction.operands())
        if (operand->getType()->isPointerTy() && !(transfer && &operand == &transfer->getRawSourceUse()))
          for (Value* root : origins_.roots(operand))
            writers_[poolOf(kernel_, root)].push_back(&instruction);
    }
    for (const auto& [index, parameter] : enumerate(kernel_.info.parameters))
      if (parameter.kind == ParameterKind::Image && parameter.access != ImageAccess::ReadOnly)
        writtenImages_.insert(kernel_.launch.parameters[index].aliasClass);
  }

  /// False if the instruction depends on more than the parameters.
  bool follow(Instruction& instruction) {
    addReaching(instruction.getParent());
    for (Value* operand : instruction.operands())
      addValue(operand);
    if (auto* phi = dyn_cast<PHINode>(&instruction))
      for (BasicBlock* from : phi->blocks())
        addValue(from->getTerminator());
    if (instruction.isAtomic() || revealsAddress(instruction))
      return false;
    if (auto* load = dyn_cast<LoadInst>(&instruction))
      return followMemory(load->getPointerOperand());
    if (auto* transfer = dyn_cast<MemTransferInst>(&instruction))
      return followMemory(transfer->getRawSource());
    return !instruction.mayReadFromMemory() || primitiveOf(&instruction) != Primitive::None;
  }

  /// Anything but the distance or the order of two pointers into one object, and whether two are equal.
  bool revealsAddress(Instruction& instruction) {
    using namespace PatternMatch;
    Value* a = nullptr;
    Value* b = nullptr;
    const auto shareRoot = [&] { return origins_.onlyRoot(a) && origins_.onlyRoot(a) == origins_.onlyRoot(b); };
    if (isa<PtrToIntInst>(instruction))
      return !all_of(instruction.users(), [&](User* user) {
        return match(user, m_Sub(m_PtrToInt(m_Value(a)), m_PtrToInt(m_Value(b)))) && shareRoot();
      });
    return match(&instruction, m_ICmp(m_Value(a), m_Value(b))) && a->getType()->isPointerTy() &&
           !ICmpInst::isEquality(cast<ICmpInst>(instruction).getPredicate()) && !shareRoot();
  }

  bool followMemory(Value* pointer) {
    return all_of(origins_.roots(pointer), [&](Value* root) {
      if (root == kernel_.input(Input::Frame)) {
        addValueParameters(splitGuard(pointer).address);
        return true;
      }
      if (const auto* variable = dyn_cast<GlobalVariable>(root); variable && variable->isConstant())
        return true;
      const ArrayRef<Instruction*> writers = writers_[poolOf(kernel_, root)];
      const auto index = kernel_.parameterIndex(root);
      const bool isLocal = isInLocalSpace(root);
      if (isa<AllocaInst>(root) || (isLocal && (index || isa<GlobalVariable>(root)))) {
        if (followedObjects_.insert(root).second)
          instructions_.insert_range(writers);
        return !writesThroughKeptPointers();
      }
      if (!index)
        return false;
      parameters_.insert(*index);
      // Of an image, this is its description.
      return kernel_.info.parameters[*index].kind == ParameterKind::Image ||
             (writers.empty() && !writtenImages_.contains(kernel_.launch.parameters[*index].aliasClass));
    });
  }

  bool writesThroughKeptPointers() {
    if (!writesThroughKeptPointers_)
      writesThroughKeptPointers_ = any_of(writers_, [](const auto& entry) {
        return isa<LoadInst, IntToPtrInst, ExtractValueInst>(entry.first) &&
               any_of(entry.second, [](Instruction* writer) { return accessOf(*writer) || isa<MemIntrinsic>(writer); });
      });
    return *writesThroughKeptPointers_;
  }

  /// Those that a read at this address in the LaunchFrame may be of.
  void addValueParameters(Value* address) {
    APInt offset(64, 0);
    const bool isKnown = address->stripAndAccumulateConstantOffsets(kernel_.function->getDataLayout(), offset, true) ==
                         kernel_.input(Input::Frame);
    for (const auto& [index, parameter] : enumerate(kernel_.info.parameters))
      if (parameter.kind == ParameterKind::Value &&
          (!isKnown || offset.getZExtValue() - argumentOffsets_[index] < parameter.sizeBytes))
        parameters_.insert(index);
  }

  const Kernel& kernel_;
  std::vector<std::uint64_t> argumentOffsets_;
  PointerOrigins origins_;
  DenseMap<BasicBlock*, SmallVector<Instruction*, 2>> controllers_;
  DenseMap<Value*, SmallVector<Instruction*>> writers_; ///< By pool.
  DenseSet<std::uint32_t> writtenImages_;               ///< Their alias classes.
  std::optional<bool> writesThroughKeptPointers_;

  SetVector<Instruction*> instructions_;
  DenseSet<BasicBlock*> reached_;
  DenseSet<Value*> followedObjects_;
  std::set<std::uint32_t> parameters_;
};

} // namespace

std::optional<std::vector<std::uint32_t>> findSteering(const Kernel& kernel, ArrayRef<SharedAccess> accesses,
                                                       ArrayRef<unsigned> shadowed) {
  if (any_of(accesses, [](const SharedAccess& access) { return access.isLocated(); }))
    return std::nullopt;
  Slice slice(kernel);
  for (const unsigned index : shadowed) {
    slice.addValue(accesses[index].address);
    slice.addValue(accesses[index].allowed);
    slice.addReaching(accesses[index].instruction->getParent());
  }
  for (const Primitive barrier : {Primitive::Barrier, Primitive::SubGroupBarrier})
    for (CallInst* call : findCalls(*kernel.function, barrier))
      slice.addValue(call);
  return slice.close();
}

} // namespace clarify::compiler
