#pragma once

#include "compiler/kernel.hpp"

/// The checks of how work-items run together: races.hpp, waits.hpp and async_copies.hpp. They share one Clock.
namespace clarify::compiler {

bool checksConcurrency(const Kernel& kernel);

/// Runs before bindLaunch.
void prepareConcurrencyChecks(Kernel& kernel);

/// Inserts those of the checks that are on, and fills in KernelCode::concurrency. Relies on accesses having their
/// guards and on variables being SSA values, and leaves new variables for mem2reg.
void insertConcurrencyChecks(Kernel& kernel);

} // namespace clarify::compiler
