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
  for (const char* variable : {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK"})
    if (auto rank = numberIn(variable))
      return rank;
  // A batch script and an interactive shell have a number too.
  return numberIn("SLURM_STEP_NUM_TASKS") > 1U ? numberIn("SLURM_PROCID") : std::nullopt;
}

} // namespace clarify::report
