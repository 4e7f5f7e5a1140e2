#pragma once

#include "compiler/checks/concurrency/shared_accesses.hpp"

namespace clarify::compiler {

/// The parameters that decide which work-items make the `shadowed` ones of the `accesses`, at which addresses, and
/// between which barriers: scalars, and buffers that the kernel only reads. Two launches that agree in those, in their
/// range and in the sizes and overlaps of their objects have the same races.
///
/// Gives nothing if more may matter: an atomic's result, an address, a pixel, or memory that the kernel also writes,
/// other than private and local memory. Those two are followed, each variable as a whole.
std::optional<std::vector<std::uint32_t>> findSteering(const Kernel& kernel, llvm::ArrayRef<SharedAccess> accesses,
                                                       llvm::ArrayRef<unsigned> shadowed);

} // namespace clarify::compiler
