// expect: data-race, memory_scope_device
kernel void test(global int* a, global int* b, int n) {
  global atomic_int* counter = (global atomic_int*)a + PICK(0, get_global_id(0) / 64);
  atomic_fetch_add_explicit(counter, 1, memory_order_relaxed, memory_scope_work_group); /* FAULT */
}
