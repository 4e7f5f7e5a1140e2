#pragma once

#include "runtime/concurrency/race_judge.hpp"
#include "runtime/launch/findings.hpp"

namespace clarify::runtime {

/// One finding for each cause: races that share an access have one, and so have those that one barrier would mend.
std::vector<report::Finding> describeRaces(const FaultContext& context, const Stamps& stamps, const Races& races);

} // namespace clarify::runtime
