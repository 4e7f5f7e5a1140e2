/* The sub-group functions that ask, vote or move values. */
#include "sub_groups.h"

/* The last sub-group of a work-group may be short. */
uint OVERLOAD get_sub_group_size(void) { return MIN(SUB_GROUP_SIZE, groupSize() - (localLinearId() - laneId())); }
uint OVERLOAD get_max_sub_group_size(void) { return MIN(SUB_GROUP_SIZE, enqueuedGroupSize()); }
uint OVERLOAD get_num_sub_groups(void) { return (groupSize() + SUB_GROUP_SIZE - 1) / SUB_GROUP_SIZE; }
uint OVERLOAD get_enqueued_num_sub_groups(void) { return (enqueuedGroupSize() + SUB_GROUP_SIZE - 1) / SUB_GROUP_SIZE; }
uint OVERLOAD get_sub_group_id(void) { return localLinearId() / SUB_GROUP_SIZE; }
uint OVERLOAD get_sub_group_local_id(void) { return laneId(); }

void OVERLOAD sub_group_barrier(cl_mem_fence_flags flags) { __clarify_sub_group_barrier(flags, 0); }
void OVERLOAD sub_group_barrier(cl_mem_fence_flags flags, memory_scope scope) { __clarify_sub_group_barrier(flags, 0); }

static uint firstActiveLane(void) { return __builtin_ctzg(activeLanes()); }

int OVERLOAD sub_group_elect(void) { return laneId() == firstActiveLane(); }
int OVERLOAD sub_group_non_uniform_all(int predicate) { return __clarify_sub_group_ballot(!predicate) == 0; }
int OVERLOAD sub_group_non_uniform_any(int predicate) { return __clarify_sub_group_ballot(predicate) != 0; }

int OVERLOAD sub_group_all(int predicate) {
  requireWholeSubGroup();
  return sub_group_non_uniform_all(predicate);
}

int OVERLOAD sub_group_any(int predicate) {
  requireWholeSubGroup();
  return sub_group_non_uniform_any(predicate);
}

static uint4 asBallot(ulong lanes) { return (uint4)(lanes, lanes >> 32, 0, 0); }
static ulong lanesOf(uint4 ballot) { return (ulong)ballot.y << 32 | ballot.x; }
static ulong possibleLanes(void) { return firstLanes(get_max_sub_group_size()); }
static ulong lanesUpToThis(void) { return lanesBelow() << 1 | 1; }

uint4 OVERLOAD sub_group_ballot(int predicate) { return asBallot(__clarify_sub_group_ballot(predicate)); }
int OVERLOAD sub_group_inverse_ballot(uint4 ballot) { return lanesOf(ballot) >> laneId() & 1; }
int OVERLOAD sub_group_ballot_bit_extract(uint4 ballot, uint index) { return lanesOf(ballot) >> index & 1; }
uint OVERLOAD sub_group_ballot_bit_count(uint4 ballot) {
  return __builtin_popcountg(lanesOf(ballot) & possibleLanes());
}
uint OVERLOAD sub_group_ballot_inclusive_scan(uint4 ballot) {
  return __builtin_popcountg(lanesOf(ballot) & lanesUpToThis());
}
uint OVERLOAD sub_group_ballot_exclusive_scan(uint4 ballot) {
  return __builtin_popcountg(lanesOf(ballot) & lanesBelow());
}
uint OVERLOAD sub_group_ballot_find_lsb(uint4 ballot) { return __builtin_ctzg(lanesOf(ballot) & possibleLanes(), -1); }
uint OVERLOAD sub_group_ballot_find_msb(uint4 ballot) { return highestLane(lanesOf(ballot) & possibleLanes()); }

uint4 OVERLOAD get_sub_group_eq_mask(void) { return asBallot(1ul << laneId()); }
uint4 OVERLOAD get_sub_group_ge_mask(void) { return asBallot(possibleLanes() & ~lanesBelow()); }
uint4 OVERLOAD get_sub_group_gt_mask(void) { return asBallot(possibleLanes() & ~lanesUpToThis()); }
uint4 OVERLOAD get_sub_group_le_mask(void) { return asBallot(lanesUpToThis()); }
uint4 OVERLOAD get_sub_group_lt_mask(void) { return asBallot(lanesBelow()); }

static uint rotatedLane(int delta, uint clusterSize) {
  return (laneId() & -clusterSize) + (laneId() + delta & clusterSize - 1);
}

#define MOVES(Type)                                                                                                    \
  Type OVERLOAD sub_group_broadcast(Type value, uint lane) {                                                           \
    __clarify_sub_group_barrier(0, lane);                                                                              \
    return fromLane(value, lane);                                                                                      \
  }                                                                                                                    \
  Type OVERLOAD sub_group_non_uniform_broadcast(Type value, uint lane) { return fromLane(value, lane); }               \
  Type OVERLOAD sub_group_broadcast_first(Type value) { return fromLane(value, firstActiveLane()); }                   \
  Type OVERLOAD sub_group_shuffle(Type value, uint lane) { return fromLane(value, lane); }                             \
  Type OVERLOAD sub_group_shuffle_xor(Type value, uint mask) { return fromLane(value, laneId() ^ mask); }              \
  Type OVERLOAD sub_group_shuffle_up(Type value, uint delta) { return fromLane(value, laneId() - delta); }             \
  Type OVERLOAD sub_group_shuffle_down(Type value, uint delta) { return fromLane(value, laneId() + delta); }           \
  Type OVERLOAD sub_group_rotate(Type value, int delta) {                                                              \
    return fromLane(value, rotatedLane(delta, SUB_GROUP_SIZE));                                                        \
  }                                                                                                                    \
  Type OVERLOAD sub_group_clustered_rotate(Type value, int delta, uint clusterSize) {                                  \
    return fromLane(value, rotatedLane(delta, clusterSize));                                                           \
  }                                                                                                                    \
  int OVERLOAD sub_group_non_uniform_all_equal(Type value) {                                                           \
    return sub_group_non_uniform_all(value == sub_group_broadcast_first(value));                                       \
  }

FOR_SCALARS(MOVES)
