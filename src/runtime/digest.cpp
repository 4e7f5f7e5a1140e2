#include "runtime/digest.hpp"

#include <fmt/core.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace clarify::runtime {
namespace {

std::string checksum(std::string_view label, std::string_view bytes) { return digest(digest(label) + digest(bytes)); }

} // namespace

std::string digest(std::string_view bytes) {
  XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string seal(std::string_view label, std::string_view bytes) { return checksum(label, bytes).append(bytes); }

std::optional<std::string_view> unseal(std::string_view label, std::string_view sealed) {
  if (sealed.size() < digestLength || !sealed.starts_with(checksum(label, sealed.substr(digestLength))))
    return std::nullopt;
  return sealed.substr(digestLength);
}

} // namespace clarify::runtime
