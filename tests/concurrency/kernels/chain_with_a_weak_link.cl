// expect: data-race, a release and an acquire
kernel void test(global int* a, global int* b, int n) {
  global atomic_int* ready = (global atomic_int*)a;
  if (get_local_id(0) != 0) return;
  int group = atomic_fetch_add_explicit(&ready[8], 1, memory_order_relaxed);
  if (group == 0) b[0] = n; /* FAULT */
  else while (atomic_load_explicit(&ready[group - 1], memory_order_acquire) == 0) {}
  if (group == 3) b[1] = b[0]; /* FAULT */
  if (group == 1) atomic_store_explicit(&ready[1], 1, PICK(memory_order_relaxed, memory_order_release));
  else atomic_store_explicit(&ready[group], 1, memory_order_release);
}
