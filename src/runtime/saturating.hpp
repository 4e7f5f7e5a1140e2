#pragma once

#include <cstdint>

namespace clarify::runtime {

/// a * b + c, or the largest value if that overflows, which then fails any test against a limit.
inline std::uint64_t saturatingMultiplyAdd(std::uint64_t a, std::uint64_t b, std::uint64_t c = 0) {
  std::uint64_t result = 0;
  return __builtin_mul_overflow(a, b, &result) || __builtin_add_overflow(result, c, &result) ? UINT64_MAX : result;
}

inline std::uint64_t saturatingAdd(std::uint64_t a, std::uint64_t b) { return saturatingMultiplyAdd(a, 1, b); }

} // namespace clarify::runtime
