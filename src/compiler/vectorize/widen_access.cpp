#include "compiler/vectorize/transfer.hpp"
#include "compiler/vectorize/widen.hpp"

using namespace llvm;

namespace clarify::compiler {
namespace {

unsigned rowsToTransfer(GangBuilder& gang, const Access& access) {
  return std::max(gang.rowsOf(*access.pointer), access.writes ? gang.rowsOf(access.instruction->getOperand(0)) : 1);
}

/// Null if there is none, or it is known to hold.
Value* guardOf(const GangBuilder& gang, const Access& access) {
  return gang.path == GangBuilder::Path::Fast ? nullptr : splitGuard(*access.pointer).allowed;
}

Mask allowedIn(GangBuilder& gang, Mask mask, Value* allowed) {
  for (unsigned row = 0; allowed && row < mask.rows.size(); ++row)
    mask.rows[row] = gang.both(mask.rows[row], gang.natural(allowed, row));
  return mask;
}

/// Each component is about to be spread across the lanes, which a load of it alone does for free.
Value* loadComponents(GangBuilder& gang, const Access& access, Value* pointer) {
  Value* whole = PoisonValue::get(access.type);
  for (const auto& [index, type] : enumerate(componentsOf(access.type))) {
    LoadInst* part = gang.CreateAlignedLoad(type, gang.CreateConstGEP1_64(type, pointer, index), Align(1));
    part->copyMetadata(*access.instruction, {LLVMContext::MD_tbaa, LLVMContext::MD_invariant_load});
    whole = gang.CreateInsertElement(whole, part, index);
  }
  return whole;
}

/// An access whose address is the same in all lanes of a row stays scalar. Of a store's values the last one remains.
void accessOncePerRow(GangBuilder& gang, const Access& access, const Mask& mask) {
  Value* address = splitGuard(*access.pointer).address;
  Value* allowed = guardOf(gang, access);
  Value* stored = access.writes ? access.instruction->getOperand(0) : nullptr;
  const unsigned rows = rowsToTransfer(gang, access);
  const Mask active = gang.merged(mask, rows);

  Wide loaded;
  for (unsigned row = 0; row < rows; ++row) {
    Value* runs = rows > 1 ? gang.anyInRow(active.rows[row]) : gang.getTrue();
    runs = allowed ? gang.both(runs, gang.base(allowed, row)) : runs;
    Value* pointer = gang.base(address, row);
    if (runs != gang.getTrue())
      pointer = gang.CreateSelect(runs, pointer, gang.dummyMemory(access.writes, pointer->getType()));

    if (!stored && access.type->isVectorTy() && isOrdinary(access)) {
      loaded.bases.push_back(loadComponents(gang, access, pointer));
      continue;
    }
    Instruction* copy = access.instruction->clone();
    copy->setOperand(access.pointer->getOperandNo(), pointer);
    if (stored && gang.shapes.of(stored).isRowUniform()) {
      copy->setOperand(0, gang.base(stored, row));
    } else if (stored) {
      Value* bits = gang.CreateBitCast(gang.splat(active.rows[row]), gang.getIntNTy(gang.lanes));
      Value* last = gang.CreateAnd(gang.CreateNot(gang.CreateBinaryIntrinsic(Intrinsic::ctlz, bits, gang.getFalse())),
                                   gang.lanes - 1);
      Value* value = PoisonValue::get(access.type);
      for (unsigned i = 0; i < componentsOf(access.type).size(); ++i)
        value = insertComponent(gang, value, gang.CreateExtractElement(gang.vector(stored, row, i), last), i);
      copy->setOperand(0, value);
    }
    loaded.bases.push_back(gang.Insert(copy));
  }
  gang.define(access.instruction, std::move(loaded));
}

} // namespace

Transfer transferOf(const GangBuilder& gang, const Access& access, const AccessGroup* group) {
  Value* address = splitGuard(*access.pointer).address;
  return {.address = address,
          .linear = group ? group->start : linearize(address, gang.kernel, gang.shapes),
          .element = access.type->getScalarType(),
          .count = group ? group->count : static_cast<unsigned>(componentsOf(access.type).size()),
          .stores = access.writes,
          .prefetches = gang.streamLeaders.contains(access.instruction),
          .aliasTag = access.instruction->getMetadata(LLVMContext::MD_tbaa)};
}

void widenAccess(GangBuilder& gang, const Access& access, const Mask& mask) {
  if (gang.shapes.of(*access.pointer).isRowUniform())
    return accessOncePerRow(gang, access, mask);
  if (!isOrdinary(access))
    return repeatPerLane(gang, *access.instruction, mask);

  const unsigned rows = rowsToTransfer(gang, access);
  Transfer transfer = transferOf(gang, access, nullptr);
  transfer.mask = allowedIn(gang, gang.merged(mask, rows), guardOf(gang, access));
  for (unsigned row = 0; row < rows; ++row)
    for (unsigned i = 0; access.writes && i < transfer.count; ++i)
      transfer.stored.push_back(gang.vector(access.instruction->getOperand(0), row, i));
  gang.define(access.instruction, {.vectors = buildTransfer(gang, transfer)});
}

void widenAccessGroup(GangBuilder& gang, const AccessGroup& group, const Mask& mask) {
  const Access& leader = group.members.front().access;
  unsigned rows = 1;
  Value* allAllowed = gang.getTrue();
  for (const AccessGroup::Member& member : group.members) {
    rows = std::max(rows, rowsToTransfer(gang, member.access));
    if (Value* allowed = guardOf(gang, member.access))
      allAllowed = gang.both(allAllowed, gang.surelyHolds(allowed, mask));
  }

  // Moves the elements from `first` on, of the members in `members`. Gives the vectors of each load in turn.
  const auto move = [&](ArrayRef<AccessGroup::Member> members, unsigned first, unsigned count, Value* allowed) {
    Transfer transfer = transferOf(gang, leader, &group);
    transfer.count = count;
    transfer.mask = allowedIn(gang, gang.merged(mask, rows), allowed);
    transfer.linear->offsetBytes += first * transfer.element->getScalarSizeInBits() / 8;

    const auto forEachElement = [&](function_ref<void(const Access&, unsigned row, unsigned i, unsigned place)> visit) {
      for (const auto& [access, firstElement] : members)
        for (unsigned row = 0; row < (leader.writes ? rows : gang.rowsOf(access.instruction)); ++row)
          for (unsigned i = 0; i < componentsOf(access.type).size(); ++i)
            visit(access, row, i, row * count + firstElement - first + i);
    };
    if (leader.writes) {
      transfer.stored.resize(rows * count);
      forEachElement([&](const Access& access, unsigned row, unsigned i, unsigned place) {
        transfer.stored[place] = gang.CreateBitCast(gang.vector(access.instruction->getOperand(0), row, i),
                                                    gang.acrossLanes(transfer.element));
      });
      return buildTransfer(gang, transfer);
    }
    const Values elements = buildTransfer(gang, transfer);
    Values loaded;
    forEachElement([&](const Access& access, unsigned, unsigned, unsigned place) {
      loaded.push_back(gang.CreateBitCast(elements[place], gang.acrossLanes(access.type->getScalarType())));
    });
    return loaded;
  };
  const auto singly = [&] {
    Values loaded;
    for (const AccessGroup::Member& member : group.members)
      loaded.append(
          move(member, member.firstElement, componentsOf(member.access.type).size(), guardOf(gang, member.access)));
    return loaded;
  };
  const Values loaded = gang.choose(
      allAllowed, GangBuilder::Odds::Certain, [&] { return move(group.members, 0, group.count, nullptr); }, singly);

  ArrayRef<Value*> rest = loaded;
  for (const AccessGroup::Member& member : group.members) {
    const Access& access = member.access;
    const unsigned count = access.writes ? 0 : gang.rowsOf(access.instruction) * componentsOf(access.type).size();
    gang.define(access.instruction, {.vectors = Values(rest.take_front(count))});
    rest = rest.drop_front(count);
  }
}

} // namespace clarify::compiler
