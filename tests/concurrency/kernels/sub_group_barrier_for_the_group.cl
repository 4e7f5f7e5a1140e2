// expect: data-race, barrier(CLK_LOCAL_MEM_FENCE)
kernel void test(global int* a, global int* b, int n) {
  local int tile[64];
  int id = get_local_id(0);
  for (int round = 0; round < 3; ++round) {
    tile[id] = id + round; /* FAULT */
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    a[get_global_id(0)] += tile[id ^ PICK(32, 1)]; /* FAULT */
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
  }
}
