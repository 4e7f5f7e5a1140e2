// expect: barrier-divergence, its arguments differ
kernel void test(global int* a, global int* b, int n) {
  local int tile[64];
  int id = get_local_id(0);
  event_t copied = async_work_group_copy(tile + PICK(id, 0), a + PICK(id, 0), PICK(1, 64), 0); /* FAULT */
  wait_group_events(1, &copied);
  b[get_global_id(0)] = tile[id];
}
