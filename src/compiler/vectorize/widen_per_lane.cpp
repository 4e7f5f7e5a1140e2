#include "compiler/primitives.hpp"
#include "compiler/vectorize/widen.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;

namespace clarify::compiler {
namespace {

Value* laneAddress(GangBuilder& gang, Value* buffer, Type* type, Value* lane) {
  return gang.CreateGEP(gang.spilledType(type), buffer, lane);
}

std::optional<Intrinsic::ID> reductionOf(AtomicRMWInst::BinOp operation) {
  switch (operation) {
  case AtomicRMWInst::Add:
  case AtomicRMWInst::Sub: return Intrinsic::vector_reduce_add;
  case AtomicRMWInst::And: return Intrinsic::vector_reduce_and;
  case AtomicRMWInst::Or: return Intrinsic::vector_reduce_or;
  case AtomicRMWInst::Xor: return Intrinsic::vector_reduce_xor;
  case AtomicRMWInst::Max: return Intrinsic::vector_reduce_smax;
  case AtomicRMWInst::Min: return Intrinsic::vector_reduce_smin;
  case AtomicRMWInst::UMax: return Intrinsic::vector_reduce_umax;
  case AtomicRMWInst::UMin: return Intrinsic::vector_reduce_umin;
  default: return std::nullopt;
  }
}

/// One operation for the whole gang, where all its work-items update the same place.
bool combineUpdates(GangBuilder& gang, AtomicRMWInst& update, const Mask& mask) {
  const auto reduction = reductionOf(update.getOperation());
  Value* operand = update.getValOperand();
  const bool counts = reduction == Intrinsic::vector_reduce_add && gang.shapes.of(operand).isUniform();
  if (!reduction || !gang.shapes.of(update.getPointerOperand()).isUniform() || (!counts && !update.use_empty()))
    return false;

  Type* type = update.getType();
  const auto population = [&](Value* bits) {
    return gang.CreateZExtOrTrunc(gang.CreateUnaryIntrinsic(Intrinsic::ctpop, bits),
                                  bits->getType()->getWithNewType(type));
  };
  Value* total = nullptr;
  if (counts) {
    total = gang.CreateMul(population(gang.bits(mask)), gang.base(operand, 0));
  } else {
    Values rows;
    Value* identity = gang.splat(getReductionIdentity(*reduction, type, {}));
    for (unsigned row = 0; row < gang.rows; ++row)
      rows.push_back(gang.CreateSelect(mask.rows[row], gang.vector(operand, row), identity));
    total = gang.CreateUnaryIntrinsic(*reduction, gang.rows > 1 ? concatenateVectors(gang, rows) : rows[0]);
  }

  const auto [address, allowed] = splitGuard(update.getPointerOperand());
  Value* pointer = gang.base(address, 0);
  if (allowed)
    pointer = gang.CreateSelect(gang.base(allowed, 0), pointer, gang.dummyMemory(true, pointer->getType()));
  Instruction* combined = gang.Insert(update.clone());
  combined->setOperand(0, pointer);
  combined->setOperand(1, total);
  if (update.use_empty())
    return true;

  // Each work-item sees the updates of the active ones before it.
  Value* first = allowed ? gang.CreateSelect(gang.base(allowed, 0), combined, ConstantInt::get(type, 0)) : combined;
  Value* step = gang.base(operand, 0);
  step = update.getOperation() == AtomicRMWInst::Sub ? gang.CreateNeg(step) : step;
  Value* below = gang.CreateSub(gang.CreateShl(gang.splat(gang.getInt32(1)), gang.stridedFrom(gang.getInt32(0), 1)),
                                gang.splat(gang.getInt32(1)));
  Wide results;
  for (Value* row : mask.rows) {
    Value* bits = gang.CreateZExt(gang.CreateBitCast(gang.splat(row), gang.getIntNTy(gang.lanes)), gang.getInt32Ty());
    Value* earlier = population(gang.CreateAnd(gang.splat(bits), below));
    results.vectors.push_back(gang.CreateAdd(gang.splat(first), gang.CreateMul(earlier, gang.splat(step))));
    first = gang.CreateAdd(first, gang.CreateMul(population(bits), step));
  }
  gang.define(&update, std::move(results));
  return true;
}

} // namespace

void repeatPerLane(GangBuilder& gang, Instruction& instruction, const Mask& mask) {
  Mask active = instruction.getType()->isVoidTy() ? mask : gang.merged(mask, gang.rowsOf(&instruction));
  active.rows.resize(gang.rows, gang.getFalse());
  Instruction* copy = instruction.clone();
  if (const Access access = accessOf(*copy)) {
    const auto [address, allowed] = splitGuard(*access.pointer);
    access.pointer->set(address);
    active = allowed ? gang.where(active, allowed) : active;
  }

  unsigned slots = 1; // GangBuilder::inLane has the first.
  SmallVector<Values> operands(copy->getNumOperands());
  for (const Use& operand : copy->operands()) {
    if (gang.shapes.of(operand).kind == Shape::Kind::Strided)
      continue;
    for (unsigned component = 0; component < componentsOf(operand->getType()).size(); ++component) {
      Values rows;
      for (unsigned row = 0; row < gang.rows; ++row)
        rows.push_back(gang.vector(operand, row, component));
      operands[operand.getOperandNo()].push_back(gang.spill(rows, slots++));
    }
  }
  const auto resultTypes = componentsOf(instruction.use_empty() ? gang.getVoidTy() : instruction.getType());
  Values results;
  for (Type* type : resultTypes)
    results.push_back(gang.spill(Values(gang.rows, Constant::getNullValue(gang.acrossLanes(type))), slots++));

  Value* allBits = gang.bits(active);
  gang.when(gang.CreateIsNotNull(allBits), [&] {
    BasicBlock* before = gang.GetInsertBlock();
    BasicBlock* loop = gang.createBlock();
    gang.CreateBr(loop);
    gang.SetInsertPoint(loop);
    PHINode* left = gang.CreatePHI(gang.getInt64Ty(), 2);
    Value* lane = gang.CreateBinaryIntrinsic(Intrinsic::cttz, left, gang.getTrue());

    for (auto [operand, buffers] : zip_equal(copy->operands(), operands)) {
      Value* value = buffers.empty() ? gang.inLane(operand, lane) : PoisonValue::get(operand->getType());
      const auto types = componentsOf(operand->getType());
      for (auto [component, buffer] : enumerate(buffers)) {
        Type* type = types[component];
        Value* part = gang.CreateLoad(gang.spilledType(type), laneAddress(gang, buffer, type, lane));
        value = insertComponent(gang, value, gang.CreateTrunc(part, type), component);
      }
      operand.set(value);
    }
    gang.Insert(copy);
    for (auto [component, type, buffer] : enumerate(resultTypes, results))
      gang.CreateStore(gang.CreateZExt(extractComponent(gang, copy, component), gang.spilledType(type)),
                       laneAddress(gang, buffer, type, lane));

    Value* rest = gang.CreateAnd(left, gang.CreateSub(left, gang.getInt64(1)));
    left->addIncoming(allBits, before);
    left->addIncoming(rest, loop);
    BasicBlock* after = gang.createBlock();
    gang.CreateCondBr(gang.CreateIsNull(rest), after, loop);
    gang.SetInsertPoint(after);
  });
  if (!copy->getParent())
    copy->deleteValue();

  Values vectors;
  for (unsigned row = 0; row < gang.rowsOf(&instruction); ++row)
    for (auto [type, buffer] : zip_equal(resultTypes, results)) {
      Type* stored = gang.acrossLanes(gang.spilledType(type));
      Value* vector = gang.CreateAlignedLoad(stored, gang.CreateConstGEP1_64(stored, buffer, row), Align(1));
      vectors.push_back(gang.CreateTrunc(vector, gang.acrossLanes(type)));
    }
  gang.define(&instruction, {.vectors = std::move(vectors)});
}

void widenAtomic(GangBuilder& gang, Instruction& instruction, const Mask& mask) {
  auto* update = dyn_cast<AtomicRMWInst>(&instruction);
  if (isa<FenceInst>(instruction))
    gang.Insert(instruction.clone());
  else if (!update || !combineUpdates(gang, *update, mask))
    repeatPerLane(gang, instruction, mask);
}

} // namespace clarify::compiler
