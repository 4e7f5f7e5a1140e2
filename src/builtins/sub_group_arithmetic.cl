/* The sub-group reductions and scans. Each comes from an inclusive scan in at most six steps. */
#include "sub_groups.h"

#define NO_LANE (~0u)

#define ADD(a, b) ((a) + (b))
#define MUL(a, b) ((a) * (b))
#define AND(a, b) ((a) & (b))
#define OR(a, b) ((a) | (b))
#define XOR(a, b) ((a) ^ (b))

static ulong activeInCluster(uint clusterSize) {
  const uint size = MIN(clusterSize, SUB_GROUP_SIZE);
  return activeLanes() & firstLanes(size) << (laneId() & -size);
}

/* Each step doubles both the run of lanes that a value covers and the distance to `earlier`, where the run stops. */
#define NON_UNIFORM(Type, name, COMBINE, identity)                                                                     \
  SHARED Type scan_##name(Type value, ulong lanes) {                                                                   \
    uint earlier = highestLane(lanes & lanesBelow());                                                                  \
    _Pragma("nounroll") for (uint covered = 1; covered < SUB_GROUP_SIZE; covered *= 2) {                               \
      const Type other = fromLane(value, earlier);                                                                     \
      const uint beforeOther = fromLane(earlier, earlier);                                                             \
      value = earlier == NO_LANE ? value : (Type)COMBINE(other, value);                                                \
      earlier = earlier == NO_LANE ? NO_LANE : beforeOther;                                                            \
    }                                                                                                                  \
    return value;                                                                                                      \
  }                                                                                                                    \
  Type OVERLOAD sub_group_clustered_reduce_##name(Type value, uint clusterSize) {                                      \
    const ulong lanes = activeInCluster(clusterSize);                                                                  \
    return fromLane(scan_##name(value, lanes), highestLane(lanes));                                                    \
  }                                                                                                                    \
  Type OVERLOAD sub_group_non_uniform_reduce_##name(Type value) {                                                      \
    return sub_group_clustered_reduce_##name(value, SUB_GROUP_SIZE);                                                   \
  }                                                                                                                    \
  Type OVERLOAD sub_group_non_uniform_scan_inclusive_##name(Type value) { return scan_##name(value, activeLanes()); }  \
  Type OVERLOAD sub_group_non_uniform_scan_exclusive_##name(Type value) {                                              \
    const ulong lanes = activeLanes();                                                                                 \
    const uint earlier = highestLane(lanes & lanesBelow());                                                            \
    const Type scanned = fromLane(scan_##name(value, lanes), earlier);                                                 \
    return earlier == NO_LANE ? (Type)(identity) : scanned;                                                            \
  }

/* With every lane active, the lanes to read from are constants. */
#define UNIFORM(Type, name, COMBINE, identity)                                                                         \
  __attribute__((noinline)) Type OVERLOAD sub_group_scan_inclusive_##name(Type value) {                                \
    requireWholeSubGroup();                                                                                            \
    _Pragma("unroll") for (uint covered = 1; covered < WIDEST_SUB_GROUP; covered *= 2) {                               \
      if (covered >= SUB_GROUP_SIZE)                                                                                   \
        break;                                                                                                         \
      const Type other = fromLane(value, laneId() - covered);                                                          \
      value = laneId() < covered ? value : (Type)COMBINE(other, value);                                                \
    }                                                                                                                  \
    return value;                                                                                                      \
  }                                                                                                                    \
  Type OVERLOAD sub_group_scan_exclusive_##name(Type value) {                                                          \
    const Type scanned = fromLane(sub_group_scan_inclusive_##name(value), laneId() - 1);                               \
    return laneId() == 0 ? (Type)(identity) : scanned;                                                                 \
  }                                                                                                                    \
  Type OVERLOAD sub_group_reduce_##name(Type value) {                                                                  \
    return fromLane(sub_group_scan_inclusive_##name(value), highestLane(activeLanes()));                               \
  }

#define BOTH(...) UNIFORM(__VA_ARGS__) NON_UNIFORM(__VA_ARGS__)

#define ARITHMETIC(Type, least, greatest)                                                                              \
  BOTH(Type, add, ADD, 0) BOTH(Type, min, min, greatest) BOTH(Type, max, max, least) NON_UNIFORM(Type, mul, MUL, 1)

#define BITWISE(Type) NON_UNIFORM(Type, and, AND, -1) NON_UNIFORM(Type, or, OR, 0) NON_UNIFORM(Type, xor, XOR, 0)

FOR_NARROW_RANGES(ARITHMETIC)
FOR_WIDE_RANGES(ARITHMETIC)
FOR_INTEGERS(BITWISE)

#define ON_TRUTH(kind, name)                                                                                           \
  int OVERLOAD sub_group_non_uniform_##kind##_logical_##name(int predicate) {                                          \
    return sub_group_non_uniform_##kind##_##name(predicate != 0) & 1;                                                  \
  }

#define LOGICAL(name)                                                                                                  \
  ON_TRUTH(reduce, name)                                                                                               \
  ON_TRUTH(scan_inclusive, name)                                                                                       \
  ON_TRUTH(scan_exclusive, name)                                                                                       \
  int OVERLOAD sub_group_clustered_reduce_logical_##name(int predicate, uint clusterSize) {                            \
    return sub_group_clustered_reduce_##name(predicate != 0, clusterSize);                                             \
  }

LOGICAL(and)
LOGICAL(or)
LOGICAL(xor)
