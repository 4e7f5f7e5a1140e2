#pragma once

#include "compiler/module.hpp"
#include "record/vendor.hpp"

#include <optional>

/// The recorder's table is the vendor's, in which each of these replaces the entries that it must see.
namespace clarify::record {

void addMemoryEntries(Table& table);
void addProgramEntries(Table& table);
void addKernelEntries(Table& table);
void addTransferEntries(Table& table);
void addEventEntries(Table& table);

/// What our own compiler says of the kernel, if it is installed and can build it.
std::optional<compiler::KernelInfo> describeKernel(cl_kernel handle);
/// Does nothing unless the handle is a kernel's.
void noteUnseenArgument(const void* handle, cl_uint index);

} // namespace clarify::record
