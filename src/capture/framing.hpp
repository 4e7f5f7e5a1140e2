#pragma once

#include "capture/contents.hpp"

#include <array>
#include <bit>

/// What surrounds the records. docs/capture-format.md draws it.
namespace clarify::capture {

static_assert(std::endian::native == std::endian::little);

/// Raised only by a change that an older reader must not overlook.
inline constexpr std::uint32_t formatVersion = 1;

inline constexpr std::size_t maxRecordBytes = std::size_t{256} << 20;
inline constexpr std::uint64_t maxObjectBytes = std::uint64_t{256} << 30;

/// A skippable frame of zstd's, so that `zstd -d` turns a file into its records.
struct FileHeader {
  std::uint32_t skippableMagic = 0x184d2a5c;
  std::uint32_t skippedBytes = 12;
  std::array<char, 8> magic{'C', 'L', 'C', 'A', 'P', '\r', '\n', '\x1a'};
  std::uint32_t version = formatVersion;
};

struct RecordHeader {
  std::uint32_t sizeBytes = 0;
  std::uint32_t checksum = 0;
};

inline std::uint32_t checksumOf(std::span<const std::byte> record) {
  return static_cast<std::uint32_t>(hashOf(record).low);
}

} // namespace clarify::capture
