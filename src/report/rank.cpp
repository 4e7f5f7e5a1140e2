#include "report/rank.hpp"

#include <cstdlib>

namespace clarify::report {
namespace {

std::optional<std::uint64_t> numberIn(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr ? std::optional(std::strtoull(value, nullptr, 10)) : std::nullopt;
}

} // namespace

std::optional<std::uint64_t> processRank() {
  if (auto rank = numberIn("OMPI_COMM_WORLD_RANK"))
    return rank;
  // Under Slurm a batch script and an interactive shell have these numbers too.
  if (numberIn("PMI_SIZE") > 1U)
    return numberIn("PMI_RANK");
  return numberIn("SLURM_STEP_NUM_TASKS") > 1U ? numberIn("SLURM_PROCID") : std::nullopt;
}

} // namespace clarify::report
