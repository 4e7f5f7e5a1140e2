#include "compiler/vectorize/gang_builder.hpp"

#include "compiler/type_parts.hpp"

#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace clarify::compiler {
namespace {

bool isTrue(const Value* value) { return isa<Constant>(value) && cast<Constant>(value)->isAllOnesValue(); }

/// The member of `aggregate` that holds its component `index`, which becomes the index within that member.
unsigned findMember(Type* aggregate, unsigned& index) {
  for (unsigned member = 0;; ++member) {
    const unsigned count = componentsOf(ExtractValueInst::getIndexedType(aggregate, member)).size();
    if (index < count)
      return member;
    index -= count;
  }
}

} // namespace

bool Mask::isFull() const { return all_of(rows, isTrue); }

SmallVector<Type*, 4> componentsOf(Type* type) {
  if (auto* vector = dyn_cast<FixedVectorType>(type))
    return SmallVector<Type*, 4>(vector->getNumElements(), vector->getElementType());
  SmallVector<Type*, 4> components;
  if (type->isAggregateType())
    for (unsigned member = 0; member < memberCount(type); ++member)
      components.append(componentsOf(ExtractValueInst::getIndexedType(type, member)));
  else if (!type->isVoidTy())
    components.push_back(type);
  return components;
}

Value* extractComponent(IRBuilderBase& builder, Value* whole, unsigned index) {
  while (whole->getType()->isAggregateType())
    whole = builder.CreateExtractValue(whole, findMember(whole->getType(), index));
  return whole->getType()->isVectorTy() ? builder.CreateExtractElement(whole, index) : whole;
}

Value* insertComponent(IRBuilderBase& builder, Value* whole, Value* part, unsigned index) {
  if (!whole->getType()->isAggregateType())
    return whole->getType()->isVectorTy() ? builder.CreateInsertElement(whole, part, index) : part;
  const unsigned member = findMember(whole->getType(), index);
  Value* changed = insertComponent(builder, builder.CreateExtractValue(whole, member), part, index);
  return builder.CreateInsertValue(whole, changed, member);
}

GangBuilder::GangBuilder(const Kernel& kernel, const LaneShapes& shapes, Function& gangFunction)
    : IRBuilder<>(gangFunction.getContext()), kernel(kernel), shapes(shapes), lanes(kernel.code.tiling.gang.lanes),
      rows(kernel.code.tiling.gang.rows), function_(gangFunction) {
  SetInsertPoint(createBlock());
}

Value* GangBuilder::base(Value* value, unsigned row) {
  if (auto* argument = dyn_cast<Argument>(value))
    return function_.getArg(argument->getArgNo());
  if (!isa<Instruction>(value))
    return value;
  const Values& bases = values_.find(value)->second.bases;
  return bases[bases.size() == 1 ? 0 : row];
}

Value* GangBuilder::vector(Value* value, unsigned row, unsigned component) {
  const Shape shape = shapes.of(value);
  if (shape.kind == Shape::Kind::Strided)
    return stridedFrom(extractComponent(*this, base(value, row), component), shape.stride);
  const Values& vectors = values_.find(value)->second.vectors;
  return vectors[(shape.perRow ? row * (vectors.size() / rows) : 0) + component];
}

Value* GangBuilder::natural(Value* value, unsigned row) {
  return shapes.of(value).isRowUniform() ? base(value, row) : vector(value, row);
}

Value* GangBuilder::inLane(Value* value, Value* lane) {
  const Shape shape = shapes.of(value);
  if (shape.kind == Shape::Kind::Strided) {
    Value* result = base(value, 0);
    for (unsigned row = 1; row < rowsOf(value); ++row)
      result = CreateSelect(CreateICmpUGE(lane, getInt64(row * lanes)), base(value, row), result);
    if (shape.stride == 0)
      return result;
    Value* step = CreateMul(CreateAnd(lane, lanes - 1), getInt64(shape.stride));
    return value->getType()->isPointerTy() ? CreatePtrAdd(result, step)
                                           : CreateAdd(result, CreateTrunc(step, value->getType()));
  }
  Values vectors;
  for (unsigned row = 0; row < rows; ++row)
    vectors.push_back(vector(value, row));
  Type* type = spilledType(value->getType());
  return CreateTrunc(CreateLoad(type, CreateGEP(type, spill(vectors, 0), lane)), value->getType());
}

Value* GangBuilder::splat(Value* value) {
  return value->getType()->isVectorTy() ? value : CreateVectorSplat(lanes, value);
}

Value* GangBuilder::stridedFrom(Value* base, std::int64_t stride) {
  if (stride == 0)
    return splat(base);
  const bool isPointer = base->getType()->isPointerTy();
  auto* type = isPointer ? getInt64Ty() : cast<IntegerType>(base->getType());
  SmallVector<Constant*, 16> steps;
  for (std::uint64_t lane = 0; lane < lanes; ++lane)
    steps.push_back(ConstantInt::get(type, APInt(64, lane * stride).trunc(type->getBitWidth())));
  return isPointer ? CreatePtrAdd(base, ConstantVector::get(steps))
                   : CreateAdd(splat(base), ConstantVector::get(steps));
}

Type* GangBuilder::spilledType(Type* type) {
  return type->isIntegerTy() ? getIntNTy(std::max<unsigned>(8, PowerOf2Ceil(type->getIntegerBitWidth()))) : type;
}

Value* GangBuilder::spill(ArrayRef<Value*> vectors, unsigned slot) {
  while (slot >= spillSlots_.size()) {
    spillSlots_.push_back(createVariable(*this, ArrayType::get(getInt128Ty(), lanes * rows)));
    spillSlots_.back()->setAlignment(Align(64));
  }
  for (const auto& [index, part] : enumerate(vectors)) {
    Type* type = acrossLanes(spilledType(part->getType()->getScalarType()));
    // Volatile, or LLVM would turn the loads of single lanes back into extracts, which are slower.
    CreateAlignedStore(CreateZExt(part, type), CreateConstGEP1_64(type, spillSlots_[slot], index), Align(1), true);
  }
  return spillSlots_[slot];
}

Value* GangBuilder::both(Value* maskRow, Value* conditionRow) {
  if (isTrue(maskRow) || isTrue(conditionRow))
    return isTrue(maskRow) ? conditionRow : maskRow;
  // A select, not an and: an idle lane's condition may be poison, and (false & poison) is poison.
  if (maskRow->getType() == conditionRow->getType())
    return CreateLogicalAnd(maskRow, conditionRow);
  return CreateLogicalAnd(splat(maskRow), splat(conditionRow));
}

Mask GangBuilder::where(const Mask& mask, Value* condition, bool wanted) {
  Mask result;
  for (unsigned row = 0; row < rows; ++row) {
    Value* value = natural(condition, row);
    result.rows.push_back(both(mask.rows[row], wanted ? value : CreateNot(value)));
  }
  return result;
}

Value* GangBuilder::anyInRow(Value* maskRow) {
  return maskRow->getType()->isVectorTy() ? CreateIsNotNull(CreateBitCast(maskRow, getIntNTy(lanes))) : maskRow;
}

Mask GangBuilder::merged(const Mask& mask, unsigned count) {
  if (count == mask.rows.size())
    return mask;
  Value* some = mask.rows.front();
  for (Value* row : drop_begin(mask.rows))
    if (row != some)
      some = some->getType() == row->getType() ? CreateOr(some, row) : CreateOr(splat(some), splat(row));
  return {{some}};
}

Value* GangBuilder::any(const Mask& mask) { return anyInRow(merged(mask, 1).rows.front()); }

Value* GangBuilder::all(const Mask& mask) {
  Value* every = mask.rows.front();
  for (Value* row : drop_begin(mask.rows))
    every = every->getType() == row->getType() ? CreateAnd(every, row) : CreateAnd(splat(every), splat(row));
  return CreateNot(anyInRow(CreateNot(every)));
}

Value* GangBuilder::surelyHolds(Value* condition, const Mask& mask) {
  if (Value* sign = sureSigns_.lookup(condition))
    return sign;
  Value* a = nullptr;
  Value* b = nullptr;
  if (PatternMatch::match(condition, PatternMatch::m_LogicalAnd(PatternMatch::m_Value(a), PatternMatch::m_Value(b))))
    return both(surelyHolds(a, mask), surelyHolds(b, mask));
  Mask failing;
  for (const auto& [row, active] : enumerate(mask.rows))
    failing.rows.push_back(both(active, CreateNot(natural(condition, row))));
  return CreateNot(any(failing));
}

Value* GangBuilder::bits(const Mask& mask) {
  Value* all = getInt64(0);
  for (const auto& [index, row] : enumerate(mask.rows)) {
    Value* rowBits = isTrue(row) ? getInt64(maskTrailingOnes<std::uint64_t>(lanes))
                                 : CreateZExt(CreateBitCast(splat(row), getIntNTy(lanes)), getInt64Ty());
    all = index == 0 ? rowBits : CreateOr(all, CreateShl(rowBits, index * lanes));
  }
  return all;
}

Value* GangBuilder::firstLane(Value* bits) {
  return CreateAnd(CreateBinaryIntrinsic(Intrinsic::cttz, bits, getFalse()), lanes * rows - 1);
}

Values GangBuilder::choose(Value* condition, Odds odds, function_ref<Values()> ifTrue, function_ref<Values()> ifFalse) {
  if (auto* known = dyn_cast<ConstantInt>(condition))
    return known->isOne() ? ifTrue() : ifFalse();
  BasicBlock* trueBlock = createBlock();
  BasicBlock* falseBlock = createBlock();
  MDNode* weights = nullptr;
  if (odds != Odds::Even)
    weights = MDBuilder(getContext()).createBranchWeights(odds == Odds::Likely ? 8 : 1 << 20, 1);
  CreateCondBr(condition, trueBlock, falseBlock, weights);

  SetInsertPoint(trueBlock);
  Values results = ifTrue();
  trueBlock = GetInsertBlock();
  SetInsertPoint(falseBlock);
  const Values others = ifFalse();
  falseBlock = GetInsertBlock();

  BasicBlock* after = createBlock();
  CreateBr(after);
  SetInsertPoint(trueBlock);
  CreateBr(after);
  SetInsertPoint(after);
  for (auto [result, other] : zip_equal(results, others)) {
    PHINode* phi = CreatePHI(result->getType(), 2);
    phi->addIncoming(result, trueBlock);
    phi->addIncoming(other, falseBlock);
    result = phi;
  }
  return results;
}

void GangBuilder::when(Value* condition, function_ref<void()> body) {
  const auto run = [&] {
    body();
    return Values();
  };
  choose(condition, Odds::Even, run, [] { return Values(); });
}

Value* GangBuilder::dummyMemory(bool writes, Type* pointerType) {
  const std::uint64_t offsetBytes = writes ? offsetof(WorkerFrame, trash) : offsetof(WorkerFrame, zeros);
  return CreateAddrSpaceCast(fieldAddress(*this, input(Input::Worker), offsetBytes), pointerType);
}

} // namespace clarify::compiler
