#pragma once

#include "compiler/probe.hpp"
#include "compiler/probes/stores.hpp"

namespace clarify::compiler {

/// What a pointer parameter is declared to point to; or, if that is a scalar and the kernel only ever stores another
/// through it, as libraries do with `uchar*`, that other. A union is bytes.
ElementType elementTypeOf(const llvm::Argument& argument, const Parameter& parameter, llvm::ArrayRef<Store> stores);

} // namespace clarify::compiler
