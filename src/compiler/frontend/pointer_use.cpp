#include "compiler/frontend/pointer_use.hpp"

#include "compiler/library/signature.hpp"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IntrinsicInst.h>

namespace clarify::compiler {
namespace {

using namespace llvm;

class PointerWalk {
public:
  explicit PointerWalk(const Argument& parameter) {
    pointers_.insert(&parameter);
    for (std::size_t next = 0; next < pointers_.size() && !lost_; ++next)
      for (const Use& use : pointers_[next]->uses())
        visit(use);
  }

  ImageAccess result() const {
    if (lost_ || (!reads_ && !writes_))
      return ImageAccess::None;
    return !writes_ ? ImageAccess::ReadOnly : reads_ ? ImageAccess::ReadWrite : ImageAccess::WriteOnly;
  }

private:
  void visit(const Use& use) {
    const User* user = use.getUser();
    if (isa<GetElementPtrInst, AddrSpaceCastInst, PHINode, SelectInst>(user))
      pointers_.insert(user);
    else if (isa<LoadInst>(user))
      reads_ = true;
    else if (const auto* store = dyn_cast<StoreInst>(user); store && use.getOperandNo() == 0)
      followVariable(*store->getPointerOperand()->stripPointerCasts());
    else if (isa<StoreInst>(user))
      writes_ = true;
    else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(user))
      reads_ = writes_ = true;
    else if (const auto* call = dyn_cast<CallInst>(user))
      visitCall(*call, use.getOperandNo());
    else
      lost_ |= !isa<ICmpInst>(user) || isa<Constant>(user->getOperand(1));
  }

  /// A pointer variable may hold other pointers at other times, whose uses are then counted too.
  void followVariable(const Value& variable) {
    lost_ |= !isa<AllocaInst, AddrSpaceCastInst>(variable);
    for (const User* user : variable.users()) {
      const auto* store = dyn_cast<StoreInst>(user);
      if (isa<LoadInst>(user))
        pointers_.insert(user);
      else if (isa<AddrSpaceCastInst>(user))
        followVariable(*user);
      else
        lost_ |= store ? store->getValueOperand() == &variable : !isa<LifetimeIntrinsic>(user);
    }
  }

  void visitCall(const CallInst& call, unsigned index) {
    const Function* callee = call.getCalledFunction();
    if (isa<MemIntrinsic>(call))
      (index == 0 ? writes_ : reads_) = true;
    else if (callee && !callee->isDeclaration() && index < callee->arg_size())
      pointers_.insert(callee->getArg(index));
    else
      visitBuiltIn(callee ? parseSignature(callee->getName()).name : "", index);
  }

  void visitBuiltIn(StringRef name, unsigned index) {
    if (name.starts_with("async_work_group"))
      (index == 0 ? writes_ : reads_) = true;
    else if (name.starts_with("vload") || name.starts_with("atomic_load"))
      reads_ = true;
    else if (name.starts_with("vstore") || name.starts_with("atomic_store") || name == "atomic_init")
      writes_ = true;
    else if (name.starts_with("atom"))
      reads_ = writes_ = true;
    else
      lost_ |= name != "prefetch";
  }

  SetVector<const Value*> pointers_;
  bool reads_ = false;
  bool writes_ = false;
  bool lost_ = false;
};

} // namespace

ImageAccess findPointerUse(const Argument& parameter) { return PointerWalk(parameter).result(); }

} // namespace clarify::compiler
