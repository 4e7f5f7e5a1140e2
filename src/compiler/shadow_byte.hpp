#pragma once

#include <cstdint>

/// What a byte of shadow says of the byte that it stands for. Zero means that it is initialised.
namespace clarify::compiler::shadow {

/// Inside a kernel: one more than an index of KernelCode::origins. All ones in a buffer, and for origins beyond that.
inline constexpr std::uint8_t originBits = 0x3F;
/// A kernel has stored the value in a buffer.
inline constexpr std::uint8_t storedBit = 0x40;
/// It has stored it as a result, rather than as what may be padding.
inline constexpr std::uint8_t resultBit = 0x80;

/// The shadows of local memory are filled in blocks of this size.
inline constexpr std::uint64_t blockBytes = 128;

} // namespace clarify::compiler::shadow
