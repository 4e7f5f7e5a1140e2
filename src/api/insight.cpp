#include "api/insight.hpp"

#include "runtime/compiler_library.hpp"
#include "runtime/kernel.hpp"
#include "runtime/memory.hpp"

namespace clarify::api {
namespace {

using runtime::ObjectKind;

/// The caller holds a reference.
template <class T> T* find(const void* handle, ObjectKind kind) {
  runtime::HandleTable::Entry entry = runtime::HandleTable::find(handle);
  return entry.object && entry.kind == kind ? &static_cast<T&>(*entry.object) : nullptr;
}

} // namespace

std::optional<compiler::KernelInfo> kernelInfoOf(cl_kernel handle) {
  const auto* kernel = find<runtime::Kernel>(handle, ObjectKind::Kernel);
  return kernel ? std::optional(kernel->info()) : std::nullopt;
}

std::function<compiler::Footprint(const compiler::LaunchShape&)> footprintFinderOf(cl_kernel handle) {
  const auto* kernel = find<runtime::Kernel>(handle, ObjectKind::Kernel);
  if (!kernel)
    return nullptr;
  return [module = kernel->sharedModule(),
          index = &kernel->info() - kernel->module().kernels.data()](const compiler::LaunchShape& shape) {
    return runtime::openCompiler().findFootprint(*module, index, shape);
  };
}

std::byte* contentsOf(cl_mem handle) {
  auto* memory = find<runtime::Memory>(handle, ObjectKind::Buffer);
  memory = memory ? memory : find<runtime::Memory>(handle, ObjectKind::Image);
  return memory ? memory->data() : nullptr;
}

runtime::BufferShadow* shadowOf(cl_mem handle) {
  const auto* buffer = find<runtime::Buffer>(handle, ObjectKind::Buffer);
  return buffer ? buffer->shadow() : nullptr;
}

runtime::BufferShadow* shadowOf(cl_context handle, const void* svmBlock) {
  auto* context = find<runtime::Context>(handle, ObjectKind::Context);
  std::shared_ptr<runtime::SvmBlock> block = context ? context->svm().find(svmBlock) : nullptr;
  return block ? block->shadow.get() : nullptr;
}

} // namespace clarify::api
