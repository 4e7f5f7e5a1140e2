// expect: data-race, a release and an acquire
kernel void test(global int* a, global int* b, int n) {
  local int tile[2];
  bool isLast = false;
  for (int round = 0; round < 2; ++round) {
    event_t events[] = {async_work_group_copy(tile, a + 8, 1, 0), async_work_group_copy(tile + 1, a + 9, 1, 0)};
    if (get_local_id(0) == 0 && round == 0) b[get_group_id(0)] = n; /* FAULT */
    wait_group_events(2, events);
    if (get_local_id(0) == 0 && round == 0)
      isLast = atomic_fetch_add_explicit((global atomic_int*)a, 1, PICK(memory_order_relaxed, memory_order_acq_rel)) == 3;
  }
  if (isLast) a[1] = b[0] + b[1] + b[2] + b[3]; /* FAULT */
}
