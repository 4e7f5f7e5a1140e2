/* An allocator that is not the C library's: blocks lie back to back, and none is ever reused. */
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

static char* pool;
static _Atomic size_t used;

void* memalign(size_t alignment, size_t size) {
  if (!pool)
    pool = mmap(NULL, (size_t)4 << 30, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  size_t room = (sizeof size + alignment + size + 7) & -8;
  uintptr_t start = (uintptr_t)pool + (used += room) - room + sizeof size;
  size_t* block = (size_t*)((start + alignment - 1) & -alignment);
  block[-1] = size;
  return block;
}

void* malloc(size_t size) { return memalign(16, size); }
void* calloc(size_t count, size_t size) { return memalign(16, count * size); }
void* aligned_alloc(size_t alignment, size_t size) { return memalign(alignment, size); }
int posix_memalign(void** block, size_t alignment, size_t size) { return !(*block = memalign(alignment, size)); }
size_t malloc_usable_size(void* block) { return block ? ((size_t*)block)[-1] : 0; }
void free(void* block) { (void)block; }

void* realloc(void* block, size_t size) {
  size_t old = malloc_usable_size(block);
  return memcpy(malloc(size), block, old < size ? old : size);
}
