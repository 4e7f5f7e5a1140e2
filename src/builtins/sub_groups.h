#pragma once

#include "work_items.h"

#define SUB_GROUP_SIZE __clarify_sub_group_size()
#define WIDEST_SUB_GROUP 64u

static inline uint laneId(void) { return localLinearId() % SUB_GROUP_SIZE; }
static inline ulong activeLanes(void) { return __clarify_sub_group_ballot(true); }
static inline ulong firstLanes(uint count) { return ~0ul >> (WIDEST_SUB_GROUP - count); }
static inline ulong lanesBelow(void) { return (1ul << laneId()) - 1; }
static inline uint highestLane(ulong lanes) {
  /* Processors count the zeros of 32-bit lanes much faster. */
  if (SUB_GROUP_SIZE <= 32)
    return 31 - __builtin_elementwise_clzg((uint)lanes, 32u);
  return 63 - __builtin_elementwise_clzg(lanes, 64ul);
}

/* For a function that the whole sub-group must reach: the barrier check reports it if only a part does. */
static inline void requireWholeSubGroup(void) { __clarify_sub_group_barrier(0, 0); }

#define SHUFFLE_AS(Type, Bits)                                                                                         \
  static inline Type OVERLOAD fromLane(Type value, uint lane) {                                                        \
    return as_##Type((Bits)__clarify_sub_group_shuffle(as_##Bits(value), lane));                                       \
  }
#define SHUFFLE_HALVES(Type)                                                                                           \
  static inline Type OVERLOAD fromLane(Type value, uint lane) {                                                        \
    const ulong bits = as_ulong(value);                                                                                \
    const ulong low = __clarify_sub_group_shuffle(bits, lane), high = __clarify_sub_group_shuffle(bits >> 32, lane);   \
    return as_##Type(high << 32 | low);                                                                                \
  }

SHUFFLE_AS(char, uchar)
SHUFFLE_AS(uchar, uchar)
SHUFFLE_AS(short, ushort)
SHUFFLE_AS(ushort, ushort)
SHUFFLE_AS(half, ushort)
SHUFFLE_AS(int, uint)
SHUFFLE_AS(uint, uint)
SHUFFLE_AS(float, uint)
SHUFFLE_HALVES(long)
SHUFFLE_HALVES(ulong)
SHUFFLE_HALVES(double)
