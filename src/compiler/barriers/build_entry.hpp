#pragma once

#include "compiler/barriers/regions.hpp"

namespace clarify::compiler {

/// Replaces the gang's function by the KernelEntry, which loops over tiles and, in each, runs one region for all gangs
/// before the next. Gangs that are not provably in step each keep their own GangState, and the runtime compares those.
void buildEntry(Kernel& kernel, const Regions& regions);

} // namespace clarify::compiler
