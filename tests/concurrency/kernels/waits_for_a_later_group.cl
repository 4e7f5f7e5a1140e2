// expect: hang, the launch was ended
kernel void test(global int* a, global int* b, int n) {
  int awaited = (int)get_group_id(0) + PICK(1, -1), spins = 0;
  if (get_local_id(0) != 0) return;
  if (awaited >= 0 && awaited < 4)
    while (atomic_or(&a[awaited], 0) == 0) ++spins; /* FAULT */
  atomic_xchg(&a[get_group_id(0)], 1);
  b[get_group_id(0)] = spins;
}
