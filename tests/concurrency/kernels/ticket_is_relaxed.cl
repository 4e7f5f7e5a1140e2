// expect: data-race, a release and an acquire
kernel void test(global int* a, global int* b, int n) {
  if (get_local_id(0) != 0) return;
  b[get_group_id(0)] = n; /* FAULT */
  if (atomic_fetch_add_explicit((global atomic_int*)a, 1, PICK(memory_order_relaxed, memory_order_acq_rel)) == 3)
    a[1] = b[0] + b[1] + b[2] + b[3]; /* FAULT */
}
