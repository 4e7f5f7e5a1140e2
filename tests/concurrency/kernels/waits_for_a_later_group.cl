// expect: hang, the launch was ended
kernel void test(global int* a, global int* b, int n) {
  if (get_local_id(0) != 0) return;
  int turn = atomic_inc(&a[8]), awaited = turn + PICK(1, -1), spins = 0;
  if (awaited >= 0 && awaited < 4)
    while (atomic_or(&a[awaited], 0) == 0) ++spins; /* FAULT */
  atomic_xchg(&a[turn], 1);
  b[get_group_id(0)] = spins;
}
