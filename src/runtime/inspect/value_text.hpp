#pragma once

#include "compiler/inspect/plan.hpp"
#include "runtime/launch/launch.hpp"

#include <span>

namespace clarify::runtime {

/// Puts the words that were noted for an event as the source would: "i = 3", "cells[2].speed -> (1.5, 0)".
/// Empty for an access to padding, which Clang makes when it initialises a struct.
std::string describeEvent(const compiler::InspectionPlan& plan, const Launch& launch, const compiler::TraceEvent& event,
                          std::span<const std::uint64_t> words);

} // namespace clarify::runtime
