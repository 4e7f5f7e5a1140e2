#include "work_items.h"

#define BY_DIMENSION(name, otherwise)                                                                                  \
  size_t OVERLOAD get_##name(uint dimension) {                                                                         \
    const size_t x = __clarify_##name(0), y = __clarify_##name(1), z = __clarify_##name(2);                            \
    return dimension == 0 ? x : dimension == 1 ? y : dimension == 2 ? z : otherwise;                                   \
  }

BY_DIMENSION(global_id, 0)
BY_DIMENSION(global_offset, 0)
BY_DIMENSION(global_size, 1)
BY_DIMENSION(local_id, 0)
BY_DIMENSION(local_size, 1)
BY_DIMENSION(enqueued_local_size, 1)
BY_DIMENSION(group_id, 0)
BY_DIMENSION(num_groups, 1)

uint OVERLOAD get_work_dim(void) { return __clarify_work_dim(); }

size_t OVERLOAD get_local_linear_id(void) { return localLinearId(); }

size_t OVERLOAD get_global_linear_id(void) {
  const size_t x = __clarify_global_id(0) - __clarify_global_offset(0);
  const size_t y = __clarify_global_id(1) - __clarify_global_offset(1);
  const size_t z = __clarify_global_id(2) - __clarify_global_offset(2);
  return (z * __clarify_global_size(1) + y) * __clarify_global_size(0) + x;
}

void OVERLOAD barrier(cl_mem_fence_flags flags) { __clarify_barrier(flags, 0); }
void OVERLOAD work_group_barrier(cl_mem_fence_flags flags) { __clarify_barrier(flags, 0); }
void OVERLOAD work_group_barrier(cl_mem_fence_flags flags, memory_scope scope) { __clarify_barrier(flags, scope); }
