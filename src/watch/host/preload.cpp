// The library that the command preloads into every process. It passes each allocation on to the allocator that the
// program would have had, and keeps the HeapMap if that is the C library's.

#include "watch/host/heap_map.hpp"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

using clarify::watch::HeapMap;

extern "C" {
[[gnu::visibility("protected")]] HeapMap clarifyHeapMap;
}

namespace {

static_assert(std::is_trivial_v<HeapMap>, "it is in use before any constructor runs");
HeapMap& map = clarifyHeapMap;

struct Allocator {
  void (*free)(void*) noexcept;
  void* (*calloc)(std::size_t, std::size_t) noexcept;
  void* (*realloc)(void*, std::size_t) noexcept;
  void* (*memalign)(std::size_t, std::size_t) noexcept;
  void* (*alignedAlloc)(std::size_t, std::size_t) noexcept;
  int (*posixMemalign)(void**, std::size_t, std::size_t) noexcept;
  std::size_t (*usableSize)(void*) noexcept;
  void* (*malloc)(std::size_t) noexcept;
};

constinit Allocator next{};

template <class Function> void findNext(Function*& function, const char* name) {
  function = reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

const void* libraryOf(const void* address) {
  Dl_info library{};
  dladdr(address, &library);
  return library.dli_fbase;
}

/// The first allocation comes before any constructor, and before any second thread.
[[gnu::noinline]] void findAllocator() {
  findNext(next.free, "free");
  findNext(next.calloc, "calloc");
  findNext(next.realloc, "realloc");
  findNext(next.memalign, "memalign");
  findNext(next.alignedAlloc, "aligned_alloc");
  findNext(next.posixMemalign, "posix_memalign");
  findNext(next.usableSize, "malloc_usable_size");
  findNext(next.malloc, "malloc");
  // Other allocators pack blocks closer than a granule, and have ways to free them that we do not see.
  map.nextMalloc = reinterpret_cast<void*>(next.malloc);
  map.kept = libraryOf(map.nextMalloc) == libraryOf(gnu_get_libc_version());
}

/// If not, the other allocator is jumped to rather than called: a sanitizer judges an allocation by who asked for it.
bool keepsMap() {
  if (next.malloc == nullptr) [[unlikely]]
    findAllocator();
  return map.kept;
}

[[gnu::noinline]] std::uint8_t* addLeaf(std::uintptr_t address) {
  constexpr std::size_t marks = HeapMap::leafBytes / HeapMap::granuleBytes;
  if (address >= HeapMap::addressLimit)
    return nullptr;
  int error = errno;
  void* leaf = mmap(nullptr, marks, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (std::uint8_t* none = nullptr; leaf != MAP_FAILED) {
    madvise(leaf, marks, MADV_NOHUGEPAGE);
    if (!std::atomic_ref(map.leaves[address / HeapMap::leafBytes])
             .compare_exchange_strong(none, static_cast<std::uint8_t*>(leaf)))
      munmap(leaf, marks);
  }
  errno = error;
  return map.markOf(address);
}

std::uint8_t* makeMark(std::uintptr_t address) {
  std::uint8_t* mark = map.markOf(address);
  return mark != nullptr ? mark : addLeaf(address);
}

std::uintptr_t addressOf(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

void* enter(void* block, std::size_t sizeBytes, const void* caller) {
  if (block == nullptr)
    return block;
  std::uintptr_t start = addressOf(block);
  std::uintptr_t lastByte = start + std::max<std::size_t>(sizeBytes, 1) - 1;
  std::uint8_t* first = makeMark(start);
  std::uint8_t* last = makeMark(lastByte);
  if (first != nullptr && last != nullptr) {
    *first = HeapMap::starts | (map.isOwn(addressOf(caller)) ? HeapMap::own : 0);
    *last |= lastByte % HeapMap::granuleBytes + 1;
  }
  if (!map.isOwn(addressOf(caller)))
    map.historyOf(start) = {.start = start, .sizeBytes = sizeBytes, .allocatedBy = addressOf(caller)};
  return block;
}

std::uint8_t firstMarkOf(void* block) {
  const std::uint8_t* first = map.markOf(addressOf(block));
  return first != nullptr && addressOf(block) % HeapMap::granuleBytes == 0 ? *first : 0;
}

/// Of a marked block. Its end is at most a page before that of its usable bytes.
std::size_t sizeOf(void* block) {
  std::uintptr_t start = addressOf(block);
  for (std::uintptr_t granule = (start + next.usableSize(block) - 1) & -HeapMap::granuleBytes; granule >= start;
       granule -= HeapMap::granuleBytes)
    if (const std::uint8_t* mark = map.markOf(granule); mark != nullptr && (*mark & HeapMap::lastBytes) != 0)
      return granule - start + (*mark & HeapMap::lastBytes);
  return 1;
}

void leave(void* block, std::size_t sizeBytes, const void* caller) {
  std::uintptr_t start = addressOf(block);
  *map.markOf(start) = 0;
  *map.markOf(start + sizeBytes - 1) = 0;
  HeapMap::History& history = map.historyOf(start);
  if (!map.isOwn(addressOf(caller)))
    history = {start, sizeBytes,         history.start == start ? history.allocatedBy : 0,
               start, addressOf(caller), __builtin_readcyclecounter()};
  else if (history.start == start && history.freedStart != start)
    history = {}; // Another library allocated it for Clarify, and the record would go on calling it live.
}

void freeFor(void* block, const void* caller) {
  if (std::uint8_t mark = firstMarkOf(block); (mark & HeapMap::starts) != 0) {
    std::size_t sizeBytes = sizeOf(block);
    if ((mark & HeapMap::watched) != 0 && map.onFree(addressOf(block), sizeBytes, addressOf(caller)))
      return;
    leave(block, sizeBytes, caller);
  }
  next.free(block);
}

/// Moves the block even where the allocator would not have to, so that the old one is freed in the usual way. It is
/// the allocator's right, and a program that relies on the contrary is only lucky.
void* reallocateWatched(void* block, std::size_t sizeBytes, const void* caller) {
  void* moved = sizeBytes != 0 ? enter(next.malloc(sizeBytes), sizeBytes, caller) : nullptr;
  if (moved == nullptr && sizeBytes != 0)
    return nullptr;
  std::size_t oldBytes = sizeOf(block);
  bool stays = map.onFree(addressOf(block), oldBytes, addressOf(caller));
  if (moved != nullptr)
    std::memcpy(moved, block, std::min(oldBytes, sizeBytes));
  if (!stays) {
    leave(block, oldBytes, caller);
    next.free(block);
  }
  return moved;
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming)
#pragma GCC visibility push(default)
extern "C" {

void* malloc(std::size_t size) noexcept {
  if (!keepsMap()) [[clang::musttail]]
    return next.malloc(size);
  return enter(next.malloc(size), size, __builtin_return_address(0));
}

void* calloc(std::size_t count, std::size_t size) noexcept {
  if (!keepsMap()) [[clang::musttail]]
    return next.calloc(count, size);

  return enter(next.calloc(count, size), count * size, __builtin_return_address(0));
}

void* memalign(std::size_t alignment, std::size_t size) noexcept {
  if (!keepsMap()) [[clang::musttail]]
    return next.memalign(alignment, size);

  return enter(next.memalign(alignment, size), size, __builtin_return_address(0));
}

void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  if (!keepsMap()) [[clang::musttail]]
    return next.alignedAlloc(alignment, size);

  return enter(next.alignedAlloc(alignment, size), size, __builtin_return_address(0));
}

void* valloc(std::size_t size) noexcept { return memalign(getpagesize(), size); }

int posix_memalign(void** block, std::size_t alignment, std::size_t size) noexcept {
  if (!keepsMap()) [[clang::musttail]]
    return next.posixMemalign(block, alignment, size);

  int error = next.posixMemalign(block, alignment, size);
  if (error == 0)
    enter(*block, size, __builtin_return_address(0));
  return error;
}

void free(void* block) noexcept {
  if (!keepsMap()) [[clang::musttail]]
    return next.free(block);
  freeFor(block, __builtin_return_address(0));
}

void* realloc(void* block, std::size_t size) noexcept {
  if (!keepsMap()) [[clang::musttail]]
    return next.realloc(block, size);

  const void* caller = __builtin_return_address(0);
  std::uint8_t mark = firstMarkOf(block);
  if ((mark & HeapMap::watched) != 0)
    return reallocateWatched(block, size, caller);
  std::size_t oldBytes = (mark & HeapMap::starts) != 0 ? sizeOf(block) : 0;
  if (oldBytes != 0)
    leave(block, oldBytes, caller);
  void* moved = next.realloc(block, size);
  if (moved == nullptr && size != 0 && oldBytes != 0)
    enter(block, oldBytes, caller);
  return enter(moved, size, caller);
}

/// A program that asks may use all of the answer, so the block grows to it.
std::size_t malloc_usable_size(void* block) noexcept {
  if (!keepsMap()) [[clang::musttail]]
    return next.usableSize(block);
  std::size_t usableBytes = next.usableSize(block);
  if (std::uint8_t mark = firstMarkOf(block); (mark & HeapMap::starts) != 0 && sizeOf(block) != usableBytes) {
    leave(block, sizeOf(block), __builtin_return_address(0));
    enter(block, usableBytes, __builtin_return_address(0));
    *map.markOf(addressOf(block)) |= mark & HeapMap::watched;
  }
  return usableBytes;
}
}
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming)
