#pragma once

#include <cstdint>
#include <optional>

namespace clarify::report {

/// This process's rank, if MPI's launcher or Slurm's started it as one of a job's.
std::optional<std::uint64_t> processRank();

} // namespace clarify::report
