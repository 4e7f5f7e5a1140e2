#pragma once

#include "compiler/checks/memory_uses.hpp"
#include "compiler/kernel.hpp"

#include <llvm/IR/IntrinsicInst.h>

#include <deque>

namespace clarify::compiler {

/// Finds the values and the memory that may ever hold something uninitialised. Only those need shadows.
class Taint {
public:
  enum class Level : std::uint8_t { None, Copied, Computed };

  struct Use;
  /// A private or local variable, or a parameter's memory.
  struct Object {
    llvm::Value* root = nullptr;
    std::optional<unsigned> buffer{}; ///< The parameter, if its shadow outlives the launch.
    bool followed = true;             ///< False if it may be written where that cannot be seen.
    bool needsShadow = false;         ///< Of one that is no buffer.
    Level stored = Level::None;
    llvm::SmallVector<Use*> uses{};
    llvm::SmallVector<llvm::MemSetInst*> resets{}; ///< Those that fill it with Primitive::Unset.
  };
  struct Use : MemoryUse {
    llvm::SmallVector<Object*, 1> objects{}; ///< All buffers or none. Empty if the memory is not followed.
    Level read = Level::None;

    bool reachesBuffer() const { return !objects.empty() && objects.front()->buffer; }
  };

  explicit Taint(Kernel& kernel);

  Level of(const llvm::Value* value) const { return levels_.lookup(value); }
  /// Null for what is no access, or one of the checks' own. A copy has one of each.
  const Use* readBy(const llvm::Instruction& instruction) const { return reads_.lookup(&instruction); }
  const Use* writtenBy(const llvm::Instruction& instruction) const { return writes_.lookup(&instruction); }
  const std::deque<Object>& objects() const { return objects_; }
  /// False unless both are buffers.
  bool mayOverlap(const Object& a, const Object& b) const;

private:
  void findObjects();
  Object* objectAt(llvm::Value* root);
  void giveUpOnEscapes();
  void dropUnfollowed();
  void findSources();
  void raise(llvm::Value* value, Level level);
  void raiseRead(Use& use, Level level);
  void raiseWrite(const llvm::Instruction& instruction, Level level);
  void raiseReloads(const Use& write);
  void propagate(llvm::Use& use, Level level);
  void requireShadow(Object& object);

  Kernel& kernel_;
  std::deque<Object> objects_;
  std::deque<Use> uses_;
  llvm::DenseMap<llvm::Value*, Object*> byRoot_;
  llvm::DenseMap<const llvm::Instruction*, Use*> reads_;
  llvm::DenseMap<const llvm::Instruction*, Use*> writes_;
  llvm::DenseMap<const llvm::Value*, Level> levels_;
  llvm::SmallVector<llvm::Value*> pending_;
};

/// Whether this is how SROA repeats a memset's byte: a product with 0x0101...
bool repeatsByte(const llvm::Instruction& instruction);

} // namespace clarify::compiler
