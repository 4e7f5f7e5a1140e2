#pragma once

#include "runtime/digest.hpp"

#include <optional>
#include <string>
#include <string_view>

/// The user's cache of compiled programs and kernels. A key is any bytes; the cache adds the identity of this build of
/// Clarify and of the CPU. A missing, damaged or foreign entry is a miss, and a failed store is no error.
namespace clarify::runtime {

std::optional<std::string> loadFromCache(std::string_view key);
void storeInCache(std::string_view key, std::string_view value);

} // namespace clarify::runtime
