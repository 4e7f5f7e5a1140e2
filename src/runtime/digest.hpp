#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace clarify::runtime {

inline constexpr std::size_t digestLength = 32;

/// A 128-bit hash in hexadecimal, for naming large things in a key.
std::string digest(std::string_view bytes);

/// `bytes` behind a checksum that also covers `label`.
std::string seal(std::string_view label, std::string_view bytes);
/// What was sealed, unless it is damaged or has another label.
std::optional<std::string_view> unseal(std::string_view label, std::string_view sealed);

} // namespace clarify::runtime
