#pragma once

#include "diagnose/replay.hpp"

namespace clarify::diagnose {

std::unique_ptr<Replay> replayTransfer(const Command& command, const Replicas& replicas);

} // namespace clarify::diagnose
