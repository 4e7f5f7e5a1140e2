// expect: async-copy, destination of an asynchronous copy is read
kernel void test(global int* a, global int* b, int n) {
  local int tiles[2][64];
  event_t events[2];
  int sum = 0;
  events[0] = async_work_group_copy(tiles[0], a, 64, 0);
  wait_group_events(1, &events[0]);
  events[1] = events[0];
  for (int round = 0; round < 5; ++round) {
    int now = round % 2, next = 1 - now;
    if (round < 4) events[next] = async_work_group_copy(tiles[next], a + 64 * round, 64, 0); /* FAULT */
    sum += tiles[PICK(next, now)][63 - get_local_id(0)]; /* FAULT */
    if (round < 4) wait_group_events(1, &events[next]);
  }
  b[get_global_id(0)] = sum;
}
