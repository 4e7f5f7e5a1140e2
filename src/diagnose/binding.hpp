#pragma once

#include "diagnose/built_program.hpp"
#include "diagnose/replay.hpp"

namespace clarify::diagnose {

/// A recorded launch as our runtime takes it. Nothing that the capture says is trusted: this throws Unjudgeable unless
/// the range and each argument suit the kernel and our device.
runtime::Launch bindLaunch(const Command& command, BuiltProgram::Kernel& kernel, const Replicas& replicas);

/// Whether the kernel may write through an argument.
bool mayWrite(const compiler::Parameter& parameter);

} // namespace clarify::diagnose
