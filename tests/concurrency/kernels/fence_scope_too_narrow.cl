// expect: data-race, a release and an acquire
kernel void test(global int* a, global int* b, int n) {
  if (get_local_id(0) != 0) return;
  b[get_group_id(0)] = n; /* FAULT */
  atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_release, PICK(memory_scope_work_group, memory_scope_device));
  if (atomic_fetch_add_explicit((global atomic_int*)a, 1, memory_order_relaxed) != 3) return;
  atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acquire, memory_scope_device);
  a[1] = b[0] + b[1] + b[2] + b[3]; /* FAULT */
}
