#pragma once

#include <optional>
#include <string>
#include <string_view>

/// The user's cache of compiled programs and kernels. A key is any bytes; the cache adds the identity of this build of
/// Clarify and of the CPU. A missing, damaged or foreign entry is a miss, and a failed store is no error.
namespace clarify::runtime {

std::optional<std::string> loadFromCache(std::string_view key);
void storeInCache(std::string_view key, std::string_view value);

/// A 128-bit hash, for naming large things in a key.
std::string digest(std::string_view bytes);

} // namespace clarify::runtime
