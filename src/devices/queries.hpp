#pragma once

#include <CL/cl.h>

#include <cstdint>
#include <span>
#include <string_view>

namespace clarify::devices {

/// The largest group that our device runs when it stands in for another.
inline constexpr std::uint64_t mostWorkItems = 8192;

/// A `clGet*Info` query that a description holds.
struct Query {
  enum class Subject : std::uint8_t { Platform, Device, Kernel };
  /// Sizes and bit fields have 64 bits.
  enum class Type : std::uint8_t { Uint, Ulong, Text, Uints, Ulongs, NamesWithVersions };
  /// What Clarify's device answers when it stands in for another. It never promises what it cannot do.
  enum class Rule : std::uint8_t {
    Theirs,
    Ours,
    Lesser,
    Greater,
    CommonBits,
  };

  std::string_view name;
  cl_uint code;
  Type type;
  Rule rule;
  std::uint64_t most = UINT64_MAX; ///< That Clarify's device takes on.

  Subject subject() const;
};

std::span<const Query> queries();
/// Null if descriptions do not hold it.
const Query* findQuery(cl_uint code);
const Query* findQuery(std::string_view name);

} // namespace clarify::devices
