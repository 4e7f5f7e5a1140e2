#include "capture/chunk_pool.hpp"

#include "capture/format_error.hpp"

#include <fmt/core.h>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstring>

namespace clarify::capture {
namespace {

/// The first chunk's room holds a flag for each slot. Only pages that have been used take memory.
constexpr std::uint32_t slots = 8192;
constexpr std::size_t poolBytes = (1 + std::size_t{slots}) * chunkBytes;

std::byte* mapPool(int descriptor) {
  void* memory = mmap(nullptr, poolBytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, descriptor, 0);
  if (memory == MAP_FAILED)
    return nullptr;
  madvise(memory, poolBytes, MADV_DONTDUMP);
  return static_cast<std::byte*>(memory);
}

bool isUnlimited(int resource) {
  rlimit limit{};
  return getrlimit(resource, &limit) == 0 && limit.rlim_cur == RLIM_INFINITY;
}

} // namespace

std::shared_ptr<ChunkPool> ChunkPool::create(const std::filesystem::path& link) {
  int descriptor = isUnlimited(RLIMIT_FSIZE) && isUnlimited(RLIMIT_AS) ? memfd_create("clarify", MFD_CLOEXEC) : -1;
  std::byte* memory = ftruncate(descriptor, poolBytes) == 0 ? mapPool(descriptor) : nullptr;
  if (memory == nullptr) {
    close(descriptor);
    return nullptr;
  }
  auto pool = std::make_shared<ChunkPool>(descriptor, memory);
  std::filesystem::create_symlink(fmt::format("/proc/{}/fd/{}", getpid(), descriptor), link);
  return pool;
}

std::shared_ptr<ChunkPool> ChunkPool::open(const std::filesystem::path& link) {
  int descriptor = ::open(link.c_str(), O_RDWR | O_CLOEXEC);
  // In another namespace of process ids, the link leads to something else.
  std::byte* memory = lseek(descriptor, 0, SEEK_END) == poolBytes ? mapPool(descriptor) : nullptr;
  close(descriptor);
  return memory != nullptr ? std::make_shared<ChunkPool>(-1, memory) : nullptr;
}

ChunkPool::~ChunkPool() {
  munmap(memory_, poolBytes);
  close(descriptor_);
}

std::atomic<bool>& ChunkPool::isTaken(std::uint32_t slot) const {
  return reinterpret_cast<std::atomic<bool>*>(memory_)[slot];
}

std::byte* ChunkPool::bytesOf(std::uint32_t slot) const { return memory_ + (1 + std::size_t{slot}) * chunkBytes; }

// The lowest free slot, whose pages are the likeliest to exist.
std::optional<std::uint32_t> ChunkPool::put(std::span<const std::byte> bytes) {
  for (std::uint32_t slot = 0; slot < slots; ++slot) {
    if (!isTaken(slot).load(std::memory_order_relaxed) && !isTaken(slot).exchange(true)) {
      std::memcpy(bytesOf(slot), bytes.data(), bytes.size());
      return slot;
    }
  }
  return std::nullopt;
}

std::shared_ptr<const std::byte[]> ChunkPool::take(std::uint32_t slot) {
  requireIntact(slot < slots, "a chunk lies outside the shared memory");
  return {bytesOf(slot), [pool = shared_from_this(), slot](const std::byte*) { pool->isTaken(slot) = false; }};
}

} // namespace clarify::capture
