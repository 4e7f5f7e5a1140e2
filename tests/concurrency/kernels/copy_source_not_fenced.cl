// expect: data-race, by the copy of group
kernel void test(global int* a, global int* b, int n) {
  local int tile[64];
  tile[get_local_id(0)] = n; /* FAULT */
  PICK(, barrier(CLK_LOCAL_MEM_FENCE));
  event_t copied = async_work_group_copy(a + 64 * get_group_id(0), tile, 64, 0); /* FAULT */
  wait_group_events(1, &copied);
}
