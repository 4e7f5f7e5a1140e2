// expect: hang, waits for another of its group
kernel void test(global int* a, global int* b, int n) {
  if (PICK(false, get_local_id(0) != 0)) return;
  int ticket = atomic_inc(&a[0]);
  while (atomic_add(&a[1], 0) != ticket) {} /* FAULT */
  atomic_inc(&a[1]);
}
