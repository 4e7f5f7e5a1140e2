#pragma once

#include "diagnose/built_program.hpp"
#include "diagnose/replay.hpp"

namespace clarify::diagnose {

/// Throws Unjudgeable.
std::unique_ptr<Replay> replayLaunch(const Command& command, const Replicas& replicas, BuiltProgram& program);

} // namespace clarify::diagnose
