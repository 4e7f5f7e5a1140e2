#include "runtime/kernel.hpp"

#include "report/reporter.hpp"
#include "runtime/image.hpp"
#include "runtime/saturating.hpp"
#include "runtime/stand_in.hpp"

namespace clarify::runtime {
namespace {

MemoryArgument useSvm(std::shared_ptr<SvmBlock> block, const void* pointer, BoundLaunch& bound) {
  MemoryArgument argument =
      makeMemoryArgument(block->memory.data(), block->memory.size(), block->flags, block->created);
  argument.offsetBytes = block->offsetOf(pointer);
  argument.shadow = block->shadow.get();
  bound.svm.push_back(std::move(block));
  return argument;
}

} // namespace

Kernel::Kernel(Program& program, std::shared_ptr<const Build> build, unsigned index)
    : ContextObject(ObjectKind::Kernel, program.context()), program_(program), build_(std::move(build)), index_(index),
      subGroupSize_(standIn().subGroupSize), bindings_(info().parameters.size()) {
  program.attachKernel();
}

Ref<Kernel> Kernel::clone() const {
  auto copy = makeRef<Kernel>(*program_, build_, index_);
  std::lock_guard lock(mutex_);
  copy->setSubGroupSize(subGroupSize_);
  copy->bindings_ = bindings_;
  copy->indirectPointers_ = indirectPointers_;
  return copy;
}

void Kernel::bind(std::size_t index, Binding binding) {
  std::lock_guard lock(mutex_);
  bindings_[index] = std::move(binding);
}

void Kernel::setIndirectPointers(std::vector<const void*> pointers) {
  std::lock_guard lock(mutex_);
  indirectPointers_ = std::move(pointers);
}

std::uint64_t Kernel::localBytes() const {
  std::uint64_t bytes = info().localBytes;
  std::lock_guard lock(mutex_);
  for (const Binding& binding : bindings_)
    if (const auto* local = std::get_if<LocalArgument>(std::get_if<Argument>(&binding)))
      bytes = saturatingAdd(bytes, local->sizeBytes);
  return bytes;
}

Argument Kernel::resolve(std::size_t index, BoundLaunch& bound) const {
  const Binding& binding = bindings_[index];
  if (const auto* argument = std::get_if<Argument>(&binding))
    return *argument;
  if (const auto* weak = std::get_if<WeakRef>(&binding)) {
    bound.memory.reserve(bindings_.size());
    const Object* memory = bound.memory.emplace_back(HandleTable::strengthen(*weak)).get();
    if (!memory)
      throw UnusableArgument{index, UnusableArgument::Reason::Released};
    if (memory->kind() == ObjectKind::Image)
      return static_cast<const Image*>(memory)->view();
    return static_cast<const Buffer*>(memory)->argument();
  }
  if (const auto* pointer = std::get_if<SvmPointer>(&binding)) {
    std::shared_ptr<SvmBlock> block = context().svm().find(pointer->address);
    if (!block)
      throw UnusableArgument{index, UnusableArgument::Reason::Freed};
    return useSvm(std::move(block), pointer->address, bound);
  }
  throw UnusableArgument{index, UnusableArgument::Reason::NeverSet};
}

BoundLaunch Kernel::bindLaunch() const {
  BoundLaunch bound{.executable = build_->executable,
                    .launch = {.kernelIndex = index_, .callSite = report::currentCallSite()}};
  bound.launch.arguments.reserve(bindings_.size());
  std::lock_guard lock(mutex_);
  for (std::size_t index = 0; index < bindings_.size(); ++index)
    bound.launch.arguments.push_back(resolve(index, bound));
  // A block that has been freed since is no fault unless the kernel reaches it.
  for (const void* pointer : indirectPointers_)
    if (std::shared_ptr<SvmBlock> block = context().svm().find(pointer))
      bound.launch.indirect.push_back(useSvm(std::move(block), pointer, bound));
  return bound;
}

} // namespace clarify::runtime
