/* A work-group function runs between two barriers, in the first few work-items. Only there are results, or slots other
 * than a work-item's own, written, so one call needs no third barrier to keep it apart from the next. */
#include "group_scratch.h"
#include "work_items.h"

#define RESULT(Type, id) (((local Type*)__clarify_group_scratch())[id])
#define SLOT(Type, id) (*(local Type*)(__clarify_group_scratch() + GroupResultCount + (id)))

#define ADD(a, b) ((a) + (b))

#define COLLECTIVES(Type, name, COMBINE, identity)                                                                     \
  Type OVERLOAD work_group_reduce_##name(Type value) {                                                                 \
    const uint id = localLinearId();                                                                                   \
    SLOT(Type, id) = value;                                                                                            \
    __clarify_barrier(0, 0);                                                                                           \
    if (id < GroupResultCount) {                                                                                       \
      for (uint first = GroupResultCount; first < groupSize(); first += GroupResultCount)                              \
        if (first + id < groupSize())                                                                                  \
          value = COMBINE(value, SLOT(Type, first + id));                                                              \
      RESULT(Type, id) = value;                                                                                        \
    }                                                                                                                  \
    __clarify_barrier(0, 0);                                                                                           \
    Type total = RESULT(Type, 0);                                                                                      \
    for (uint other = 1; other < min((uint)groupSize(), (uint)GroupResultCount); ++other)                              \
      total = COMBINE(total, RESULT(Type, other));                                                                     \
    return total;                                                                                                      \
  }                                                                                                                    \
  Type OVERLOAD work_group_scan_exclusive_##name(Type value) {                                                         \
    SLOT(Type, localLinearId()) = value;                                                                               \
    __clarify_barrier(0, 0);                                                                                           \
    if (localLinearId() == 0) {                                                                                        \
      Type total = value;                                                                                              \
      SLOT(Type, 0) = identity;                                                                                        \
      for (uint id = 1; id < groupSize(); ++id) {                                                                      \
        const Type next = SLOT(Type, id);                                                                              \
        SLOT(Type, id) = total;                                                                                        \
        total = COMBINE(total, next);                                                                                  \
      }                                                                                                                \
    }                                                                                                                  \
    __clarify_barrier(0, 0);                                                                                           \
    return SLOT(Type, localLinearId());                                                                                \
  }                                                                                                                    \
  Type OVERLOAD work_group_scan_inclusive_##name(Type value) {                                                         \
    return COMBINE(work_group_scan_exclusive_##name(value), value);                                                    \
  }

#define WORK_GROUP_FUNCTIONS(Type, least, greatest)                                                                    \
  COLLECTIVES(Type, add, ADD, 0)                                                                                       \
  COLLECTIVES(Type, min, min, greatest)                                                                                \
  COLLECTIVES(Type, max, max, least)                                                                                   \
  Type OVERLOAD work_group_broadcast(Type value, size_t id) {                                                          \
    __clarify_barrier(0, id);                                                                                          \
    if (localLinearId() == id)                                                                                         \
      RESULT(Type, 0) = value;                                                                                         \
    __clarify_barrier(0, 0);                                                                                           \
    return RESULT(Type, 0);                                                                                            \
  }                                                                                                                    \
  Type OVERLOAD work_group_broadcast(Type value, size_t x, size_t y) {                                                 \
    return work_group_broadcast(value, y * __clarify_local_size(0) + x);                                               \
  }                                                                                                                    \
  Type OVERLOAD work_group_broadcast(Type value, size_t x, size_t y, size_t z) {                                       \
    return work_group_broadcast(value, x, z * __clarify_local_size(1) + y);                                            \
  }

FOR_WIDE_RANGES(WORK_GROUP_FUNCTIONS)

int OVERLOAD work_group_all(int predicate) { return work_group_reduce_min(predicate != 0); }
int OVERLOAD work_group_any(int predicate) { return work_group_reduce_max(predicate != 0); }
