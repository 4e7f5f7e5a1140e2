#pragma once

#include "compiler/kernel.hpp"
#include "compiler/vectorize/lane_shapes.hpp"

namespace clarify::compiler {

using Values = llvm::SmallVector<llvm::Value*, 4>;

/// The active work-items. Each row is a vector of i1, or one i1 for all its lanes.
struct Mask {
  Values rows;

  bool isFull() const;
  bool operator==(const Mask&) const = default;
};

/// One value of the work-item function, for a whole gang. There is one row unless its Shape says `perRow`.
struct Wide {
  /// If Shape::hasBase: by row, the value in lane 0.
  Values bases;
  /// Unless it is Shape::Kind::Strided: by row, then by component, a vector across the lanes.
  Values vectors;
};

/// The scalars that a vector, array or struct is made of.
llvm::SmallVector<llvm::Type*, 4> componentsOf(llvm::Type* type);
llvm::Value* extractComponent(llvm::IRBuilderBase& builder, llvm::Value* whole, unsigned index);
llvm::Value* insertComponent(llvm::IRBuilderBase& builder, llvm::Value* whole, llvm::Value* part, unsigned index);

/// Builds the gang's function, and knows what has become of each value of the work-item's.
class GangBuilder : public llvm::IRBuilder<> {
public:
  GangBuilder(const Kernel& kernel, const LaneShapes& shapes, llvm::Function& gangFunction);

  const Kernel& kernel;
  const LaneShapes& shapes;
  const unsigned lanes;
  const unsigned rows;
  /// The work-items that exist. Only the last gang along a dimension can lack some.
  Mask entryMask;
  llvm::DenseSet<const llvm::Instruction*> streamLeaders; ///< See findStreamLeaders.
  /// On the fast path of a span (see BlockWidener), guards and likely strides are known to hold.
  enum class Path : std::uint8_t { General, Fast } path = Path::General;

  llvm::Value* input(Input which, unsigned index = 0) const {
    return function_.getArg(static_cast<unsigned>(which) + index);
  }
  llvm::BasicBlock* createBlock() { return llvm::BasicBlock::Create(getContext(), "", &function_); }
  llvm::FixedVectorType* acrossLanes(llvm::Type* type) const { return llvm::FixedVectorType::get(type, lanes); }

  // Values of the work-item function.

  unsigned rowsOf(const llvm::Value* value) const { return shapes.of(value).perRow ? rows : 1; }
  void define(const llvm::Value* value, Wide wide) { values_[value] = std::move(wide); }
  const Wide& wideOf(const llvm::Value* value) const { return values_.find(value)->second; }
  llvm::Value* base(llvm::Value* value, unsigned row);
  llvm::Value* vector(llvm::Value* value, unsigned row, unsigned component = 0);
  /// `base` if the value is the same across a row, else `vector`.
  llvm::Value* natural(llvm::Value* value, unsigned row);
  /// One work-item's value. `lane` is an i64 that counts through all rows.
  llvm::Value* inLane(llvm::Value* value, llvm::Value* lane);

  // Vectors across the lanes.

  llvm::Value* splat(llvm::Value* value);
  llvm::Value* stridedFrom(llvm::Value* base, std::int64_t stride);
  /// Stores vectors end to end in a buffer that stays valid until `slot` is used again.
  llvm::Value* spill(llvm::ArrayRef<llvm::Value*> vectors, unsigned slot);
  /// How a scalar is kept in such a buffer.
  llvm::Type* spilledType(llvm::Type* type);

  // Masks.

  Mask fullMask() { return {Values(rows, getTrue())}; }
  /// The work-items of `mask` for which the work-item function's `condition` has the value `wanted`.
  Mask where(const Mask& mask, llvm::Value* condition, bool wanted = true);
  /// The mask for a value of `count` rows: if that is one for all, the lanes that any row needs.
  Mask merged(const Mask& mask, unsigned count);
  llvm::Value* both(llvm::Value* maskRow, llvm::Value* conditionRow);
  llvm::Value* anyInRow(llvm::Value* maskRow);
  llvm::Value* any(const Mask& mask);
  llvm::Value* all(const Mask& mask);
  /// An i1 that implies that the work-item function's `condition` holds throughout `mask`. For a Test it is the
  /// sign that predictTest gave.
  llvm::Value* surelyHolds(llvm::Value* condition, const Mask& mask);
  void defineSureSign(const llvm::Value* condition, llvm::Value* sign) { sureSigns_[condition] = sign; }
  /// An i64 with a bit for each work-item.
  llvm::Value* bits(const Mask& mask);
  llvm::Value* firstLane(llvm::Value* bits);

  // Control flow.

  enum class Odds : std::uint8_t { Even, Likely, Certain };
  /// Builds both arms, and gives the results of the one that ran.
  Values choose(llvm::Value* condition, Odds odds, llvm::function_ref<Values()> ifTrue,
                llvm::function_ref<Values()> ifFalse);
  void when(llvm::Value* condition, llvm::function_ref<void()> body);

  /// The stand-in for the memory of an idle lane or a refused access.
  llvm::Value* dummyMemory(bool writes, llvm::Type* pointerType);

  /// Whether the kernel is still small enough to move another row with an instruction for each lane.
  bool spendOnSeparateLanes() { return (separateLanes_ += lanes) <= 512; }

private:
  unsigned separateLanes_ = 0;
  llvm::Function& function_;
  llvm::DenseMap<const llvm::Value*, Wide> values_;
  llvm::DenseMap<const llvm::Value*, llvm::Value*> sureSigns_;
  llvm::SmallVector<llvm::AllocaInst*> spillSlots_;
};

} // namespace clarify::compiler
