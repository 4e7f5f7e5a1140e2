// expect: async-copy, source of an asynchronous copy is written
kernel void test(global int* a, global int* b, int n) {
  local int tile[64];
  tile[get_local_id(0)] = n;
  barrier(CLK_LOCAL_MEM_FENCE);
  event_t copied = async_work_group_strided_copy(a + get_group_id(0), tile, 64, 4, 0); /* FAULT */
  b[get_global_id(0)] = tile[get_local_id(0)];
  PICK(, wait_group_events(1, &copied));
  tile[get_local_id(0)] = 0; /* FAULT */
  PICK(wait_group_events(1, &copied), );
}
