#include "api/insight.hpp"

#include "runtime/kernel.hpp"
#include "runtime/memory.hpp"

namespace clarify::api {

using runtime::HandleTable;
using runtime::ObjectKind;

std::optional<compiler::KernelInfo> kernelInfoOf(cl_kernel kernel) {
  HandleTable::Entry entry = HandleTable::find(kernel);
  if (!entry.object || entry.kind != ObjectKind::Kernel)
    return std::nullopt;
  return static_cast<runtime::Kernel&>(*entry.object).info();
}

std::byte* contentsOf(cl_mem memory) {
  HandleTable::Entry entry = HandleTable::find(memory);
  if (!entry.object || (entry.kind != ObjectKind::Buffer && entry.kind != ObjectKind::Image))
    return nullptr;
  return static_cast<runtime::Memory&>(*entry.object).data();
}

} // namespace clarify::api
