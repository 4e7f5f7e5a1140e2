#pragma once

#include "capture/contents.hpp"

#include <atomic>
#include <filesystem>
#include <optional>

namespace clarify::capture {

/// Memory that the writers and readers of a run's live streams share, so that chunks need not go through a socket. A
/// writer fills a free slot, and the reader frees it when the chunk's last user has gone.
class ChunkPool : public std::enable_shared_from_this<ChunkPool> {
public:
  /// Each is null if the system refuses. `link` leads to the pool for as long as its creator keeps it.
  static std::shared_ptr<ChunkPool> create(const std::filesystem::path& link);
  static std::shared_ptr<ChunkPool> open(const std::filesystem::path& link);

  ChunkPool(int descriptor, std::byte* memory) : descriptor_(descriptor), memory_(memory) {}
  ChunkPool(const ChunkPool&) = delete;
  ~ChunkPool();

  /// Nothing if every slot is taken.
  std::optional<std::uint32_t> put(std::span<const std::byte> bytes);
  /// Throws FormatError if there is no such slot.
  std::shared_ptr<const std::byte[]> take(std::uint32_t slot);

private:
  std::atomic<bool>& isTaken(std::uint32_t slot) const;
  std::byte* bytesOf(std::uint32_t slot) const;

  int descriptor_; ///< Only the creator keeps one.
  std::byte* memory_;
};

} // namespace clarify::capture
