// expect: hang, need not have started
kernel void test(global int* a, global int* b, int n) {
  if (get_local_id(0) != 0) return;
  int turn = PICK(get_group_id(0), atomic_inc(b));
  if (turn > 0)
    while (atomic_or(&a[turn - 1], 0) == 0) {} /* FAULT */
  atomic_xchg(&a[turn], 1);
}
