#pragma once

#include "compiler/kernel_code.hpp"
#include "runtime/launch/launch.hpp"

namespace clarify::runtime {

/// If `code` rests on proofs that fail for `launch`, or asks for values of its arguments, changes `facts` to those of
/// the code to try next and gives true. Each change narrows the facts, so that repeating it comes to an end.
bool amendFacts(const Launch& launch, const compiler::KernelCode& code, compiler::Specialization& facts);

} // namespace clarify::runtime
