/* Each work-item copies its share at once, and waiting is a barrier. */
#include "work_items.h"

/* Mangled as event_t is, and of the type that the compiler gives an event. */
typedef enum ocl_event : ulong { NoEvent } Event;

#define MIX(hash, value) ((hash) * 0x9e3779b97f4a7c15 + (value))

/* A vector of three is copied as a `Stored` vector of four. */
#define COPIES(Type, Stored, ToSpace, FromSpace, toStride, fromStride, ...)                                            \
  __attribute__((noinline)) Event OVERLOAD async_work_group_strided_copy(ToSpace Type* to, const FromSpace Type* from, \
                                                                         size_t count, size_t stride, Event event) {   \
    __clarify_meet(0, MIX(MIX(MIX((ulong)to, (ulong)from), count), stride));                                           \
    const ulong begun = __clarify_begin_copy();                                                                        \
    _Pragma("nounroll") for (size_t i = localLinearId(); i < count; i += groupSize()) {                                \
      ((ToSpace Stored*)to)[i * toStride] = ((const FromSpace Stored*)from)[i * fromStride];                           \
    }                                                                                                                  \
    return (Event)__clarify_end_copy(begun, __VA_ARGS__, count, sizeof(Stored), stride, event);                        \
  }                                                                                                                    \
  Event OVERLOAD async_work_group_copy(ToSpace Type* to, const FromSpace Type* from, size_t count, Event event) {      \
    return async_work_group_strided_copy(to, from, count, 1, event);                                                   \
  }

#define BOTH_WAYS(Type, Stored)                                                                                        \
  COPIES(Type, Stored, local, global, 1, stride, to, from, true)                                                       \
  COPIES(Type, Stored, global, local, stride, 1, from, to, false)

#define EVERY_WIDTH(Type)                                                                                              \
  BOTH_WAYS(Type, Type)                                                                                                \
  BOTH_WAYS(Type##2, Type##2)                                                                                          \
  BOTH_WAYS(Type##3, Type##4)                                                                                          \
  BOTH_WAYS(Type##4, Type##4)                                                                                          \
  BOTH_WAYS(Type##8, Type##8)                                                                                          \
  BOTH_WAYS(Type##16, Type##16)

FOR_SCALARS(EVERY_WIDTH)

/* The count is not the barrier's own agreement, which the check of races takes for a memory_scope. */
void OVERLOAD wait_group_events(int count, private Event* events) {
  __clarify_meet(0, count);
  __clarify_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE, 0);
  _Pragma("nounroll") for (int i = 0; i < count; ++i) __clarify_await_copies(events[i]);
}
