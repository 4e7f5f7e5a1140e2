#pragma once

#include <cstdint>
#include <string>

/// The computer that we run on, as far as this process may use it.
namespace clarify::runtime {

struct Processor {
  std::string name;
  std::string features; ///< Differs between any two processors that need different code.
  unsigned megahertz = 0;
};

const Processor& processor();

/// By the process's CPU affinity and its cgroups' quotas.
unsigned usableCores();

/// By the physical memory and the cgroups' limits.
std::uint64_t usableMemoryBytes();

} // namespace clarify::runtime
