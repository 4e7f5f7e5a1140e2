#include "compiler/checks/restrict.hpp"

#include "compiler/analysis/pointer_origins.hpp"
#include "compiler/checks/memory_uses.hpp"
#include "compiler/checks/operand_test.hpp"
#include "compiler/primitives.hpp"

using namespace llvm;

namespace clarify::compiler {
namespace {

constexpr unsigned mostSharers = 4;
constexpr std::uint64_t mostMarkedBytes = 128;

/// The first parameters that overlap `parameter`, itself included.
SmallVector<unsigned> sharersOf(const Kernel& kernel, unsigned parameter) {
  SmallVector<unsigned> sharers;
  for (const auto& [index, facts] : enumerate(kernel.launch.parameters))
    if (facts.hasMarks && facts.aliasClass == kernel.launch.parameters[parameter].aliasClass &&
        sharers.size() < mostSharers)
      sharers.push_back(index);
  return sharers;
}

void checkUse(Kernel& kernel, const MemoryUse& use, unsigned parameter, Value* offset) {
  const SmallVector<unsigned> sharers = sharersOf(kernel, parameter);
  const auto position = static_cast<unsigned>(find(sharers, parameter) - sharers.begin());
  if (position == sharers.size())
    return;
  IRBuilder<> builder(use.instruction);
  const std::uint64_t bytes = std::min(use.sizeBytes, mostMarkedBytes);
  const std::uint64_t wordBytes = MinAlign(bytes, 4);
  Type* word = builder.getIntNTy(wordBytes * 8);
  Type* type = bytes == wordBytes ? word : FixedVectorType::get(word, bytes / wordBytes);
  const auto inEachByte = [&](unsigned bits) {
    return ConstantInt::get(type, APInt::getSplat(wordBytes * 8, APInt(8, bits)));
  };
  const auto readBit = [](std::size_t sharer) { return 1U << sharer; };
  const auto writeBit = [](std::size_t sharer) { return 1U << (mostSharers + sharer); };

  Value* marks = shadowData(builder, parameter, offsetof(PointerSlot, marks));
  Value* address = applyGuard(builder, builder.CreatePtrAdd(marks, offset), use.allowed);
  Value* seen = unchecked(builder.CreateAlignedLoad(type, address, Align(1)));
  unchecked(builder.CreateAlignedStore(
      builder.CreateOr(seen, inEachByte(use.writes ? writeBit(position) : readBit(position))), address, Align(1)));
  for (const auto& [place, other] : enumerate(sharers)) {
    if (other == parameter ||
        !(kernel.info.parameters[parameter].isRestrict || kernel.info.parameters[other].isRestrict))
      continue;
    Value* conflicts = builder.CreateAnd(seen, inEachByte(writeBit(place) | (use.writes ? readBit(place) : 0)));
    requireBelow(kernel, {.kind = Site::Kind::Restrict, .writes = use.writes, .object = parameter}, use.place(),
                 *use.instruction, anyComponent(builder, builder.CreateIsNotNull(conflicts)), builder.getTrue(),
                 builder.getInt32(other));
  }
}

} // namespace

void checkRestrict(Kernel& kernel) {
  if (none_of(kernel.launch.parameters, [](const ParameterFacts& facts) { return facts.hasMarks; }))
    return;
  PointerOrigins origins;
  PointerCompanion offsets = PointerCompanion::offsets(*kernel.function);
  for (const MemoryUse& use : findMemoryUses(*kernel.function))
    if (const auto parameter = kernel.parameterIndex(origins.onlyRoot(use.address));
        parameter && kernel.launch.parameters[*parameter].hasMarks)
      checkUse(kernel, use, *parameter, offsets.of(use.address));
}

} // namespace clarify::compiler
