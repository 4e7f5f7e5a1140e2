#pragma once

#include "compiler/inspect/plan.hpp"
#include "runtime/launch/findings.hpp"

/// The counts of `--profile` for this process, which are printed when it exits. Thread-safe.
namespace clarify::runtime {

void addToProfile(const FaultContext& context, const compiler::LineCosts& costs, bool isNewLaunch);

} // namespace clarify::runtime
