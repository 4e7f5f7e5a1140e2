#include "runtime/launch/value_checks.hpp"

#include "runtime/allocation.hpp"
#include "runtime/buffer_shadow.hpp"
#include "runtime/concurrency/shadow.hpp"
#include "runtime/per_thread.hpp"
#include "support/rounding.hpp"
#include "support/volume.hpp"

#include <cstring>

namespace clarify::runtime {
namespace {

using compiler::ImageAccess;
using compiler::Interval;
using compiler::ParameterFacts;
using compiler::RangeStep;

/// A local argument of more than this for each work-item is not worth a kernel of its own.
constexpr std::uint64_t mostBytesPerItem = 256;

bool mayRead(const compiler::Parameter& parameter) { return parameter.access != ImageAccess::WriteOnly; }
bool mayWrite(const compiler::Parameter& parameter) { return parameter.access != ImageAccess::ReadOnly; }

std::int64_t valueOf(const RangeStep& input, const Launch& launch) {
  const NdRange& range = launch.range;
  switch (input.kind) {
  case RangeStep::Kind::GlobalSize: return static_cast<std::int64_t>(range.global[input.a]);
  case RangeStep::Kind::GlobalOffset: return static_cast<std::int64_t>(range.offset[input.a]);
  case RangeStep::Kind::GroupCount:
    return static_cast<std::int64_t>(ceilDivide(range.global[input.a], range.local[input.a]));
  default: break;
  }
  std::uint64_t bits = 0;
  std::memcpy(&bits, std::get<ValueArgument>(launch.arguments[input.a]).bytes.data() + input.b, input.bits / 8);
  return static_cast<std::int64_t>(bits << (64 - input.bits)) >> (64 - input.bits);
}

} // namespace

void ValueChecks::prepare(compiler::Specialization& facts) {
  facts.withinRanges = true;
  if (!kernel_)
    return;
  const CheckSet asked = facts.checks;
  // Shadows and marks are accessed under the guards of the bounds check.
  if (asked.has(Check::Uninitialized) || asked.has(Check::Aliasing))
    facts.checks.add(Check::OutOfBounds);

  // Stores through kept pointers are not followed.
  for (const MemoryArgument& block : launch_.indirect)
    if (block.shadow)
      block.shadow->markWritten(block.base, block.sizeBytes);

  for (std::uint32_t i = 0; i < launch_.arguments.size(); ++i) {
    ParameterFacts& parameter = facts.parameters[i];
    if (const auto* local = std::get_if<LocalArgument>(&launch_.arguments[i]);
        local && asked.has(Check::Uninitialized)) {
      const std::uint64_t share = ceilDivide(local->sizeBytes, volume(facts.localSize));
      parameter.localBytesPerItem = share <= mostBytesPerItem ? share : 0;
    }
    const auto* memory = std::get_if<MemoryArgument>(&launch_.arguments[i]);
    if (!memory)
      continue;
    parameter.readOnly = asked.has(Check::AccessMode) && !memory->writable && mayWrite(kernel_->parameters[i]);
    parameter.writeOnly = asked.has(Check::AccessMode) && !memory->readable && mayRead(kernel_->parameters[i]);
    prepareShadow(i, parameter);
    if (asked.has(Check::Aliasing) && parameter.aliasClass != i && !parameter.hasMarks)
      prepareMarks(parameter.aliasClass, facts);
  }
}

void ValueChecks::prepareShadow(std::size_t argument, ParameterFacts& facts) const {
  BufferShadow* shadow = std::get<MemoryArgument>(launch_.arguments[argument]).shadow;
  if (!shadow || shadow->isAbandoned())
    return;
  facts.contents = shadow->stillHasGaps() && mayRead(kernel_->parameters[argument])
                       ? ParameterFacts::Contents::Partial
                       : ParameterFacts::Contents::Complete;
}

bool ValueChecks::isNewOutput(std::size_t argument) const {
  const auto& memory = std::get<MemoryArgument>(launch_.arguments[argument]);
  return memory.shadow->hasGaps() && mayWrite(kernel_->parameters[argument]) &&
         memory.sizeBytes == memory.shadow->sizeBytes() && memory.shadow->isNewAndLarge();
}

/// The SharedObject whose race records will say what the kernel has written to this argument, and nothing else.
std::optional<std::uint32_t> ValueChecks::findRecordedStores(std::size_t argument, const KernelVariant& variant) const {
  const std::vector<compiler::SharedObject>& objects = variant.code.concurrency.objects;
  const auto sharesShadow = [&](const Argument& other) {
    const auto* memory = std::get_if<MemoryArgument>(&other);
    return memory && memory->shadow == std::get<MemoryArgument>(launch_.arguments[argument]).shadow;
  };
  if (mayRead(kernel_->parameters[argument]) || !variant.facts.checks.has(Check::MisalignedAccess) ||
      std::ranges::count_if(launch_.arguments, sharesShadow) > 1)
    return std::nullopt;
  for (std::uint32_t index = 0; index < objects.size(); ++index)
    if (const compiler::MemoryObject& object = variant.code.objects[objects[index].object];
        object.kind == compiler::MemoryObject::Kind::Parameter && object.parameter == argument &&
        objects[index].recordsAllStores &&
        std::ranges::count(objects, objects[index].pool, &compiler::SharedObject::pool) == 1)
      return index;
  return std::nullopt;
}

void ValueChecks::openShadows(const KernelVariant& variant, bool isOnlyPart) {
  for (std::size_t i = 0; kernel_ && i < launch_.arguments.size(); ++i) {
    const auto* memory = std::get_if<MemoryArgument>(&launch_.arguments[i]);
    if (!memory || !memory->shadow)
      continue;
    const bool isNew = isNewOutput(i);
    const auto records = isNew && isOnlyPart ? findRecordedStores(i, variant) : std::nullopt;
    if (records)
      memory->shadow->markWritten(memory->base, memory->sizeBytes);
    memory->shadow->prepareLaunch(mayWrite(kernel_->parameters[i]));
    if (isNew)
      newOutputs_.push_back({memory->shadow, records, memory->shadow->version()});
  }
}

void ValueChecks::markUnreached(Shadow& races) {
  for (const NewOutput& output : newOutputs_)
    if (output.records)
      races.takeUnreached(*output.records, output.shadow->sizeBytes(), [&](std::uint64_t start, std::uint64_t end) {
        output.shadow->markUnwritten(start, end, output.version);
      });
}

void ValueChecks::shrinkShadows() {
  for (const NewOutput& output : newOutputs_)
    output.shadow->shrink();
}

void ValueChecks::prepareMarks(std::uint32_t aliasClass, compiler::Specialization& facts) {
  std::vector<std::pair<std::size_t, const MemoryArgument*>> sharers;
  bool isPromised = false;
  bool isWritten = false;
  for (std::size_t i = aliasClass; i < launch_.arguments.size(); ++i) {
    const auto* memory = std::get_if<MemoryArgument>(&launch_.arguments[i]);
    if (!memory || facts.parameters[i].aliasClass != aliasClass)
      continue;
    sharers.emplace_back(i, memory);
    isPromised |= kernel_->parameters[i].isRestrict;
    isWritten |= mayWrite(kernel_->parameters[i]) && !kernel_->parameters[i].isConst;
  }
  if (!isPromised || !isWritten)
    return;

  const std::byte* first = sharers.front().second->base;
  const std::byte* end = first;
  for (const auto& [index, memory] : sharers) {
    facts.parameters[index].hasMarks = true;
    first = std::min<const std::byte*>(first, memory->base);
    end = std::max<const std::byte*>(end, memory->base + memory->sizeBytes);
  }
  marks_.resize(launch_.arguments.size());
  if (marks_[sharers.front().first])
    return;
  auto* block =
      static_cast<std::byte*>(markBlocks_.emplace_back(std::calloc(1, end - first + Allocation::slackBytes)).get());
  if (!block)
    throw std::bad_alloc();
  for (const auto& [index, memory] : sharers)
    marks_[index] = block + (memory->base - first);
}

void ValueChecks::fillSlot(std::size_t argument, compiler::PointerSlot& slot) const {
  const auto& memory = std::get<MemoryArgument>(launch_.arguments[argument]);
  if (memory.shadow) {
    slot.shadow = reinterpret_cast<std::uint64_t>(memory.shadow->shadowOf(memory.base));
    slot.shadowFlag = &memory.shadow->flag();
  }
  slot.marks = marks_.empty() ? nullptr : marks_[argument];
}

bool isWithinRanges(const Launch& launch, const compiler::RangeProgram& program) {
  if (program.demands.empty())
    return true;
  auto& results = perThread<std::vector<Interval>>();
  results.clear();
  for (const RangeStep& step : program.steps) {
    const std::int64_t input = step.isInput() ? valueOf(step, launch) : 0;
    results.push_back(step.hasOperands() ? step.apply(results[step.a], results[step.b])
                      : step.isInput()   ? Interval{input, input}
                                         : Interval{step.a, step.b});
  }
  return std::ranges::all_of(program.demands, [&](const compiler::RangeDemand& demand) {
    return Interval{demand.low, demand.high}.contains(results[demand.step]);
  });
}

} // namespace clarify::runtime
