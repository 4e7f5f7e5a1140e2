// expect: data-race, atomically
kernel void test(global int* a, global int* b, int n) {
  local int count;
  if (get_local_id(0) == 0) count = 0; /* FAULT */
  PICK(, barrier(CLK_LOCAL_MEM_FENCE));
  atomic_inc(&count); /* FAULT */
  barrier(CLK_LOCAL_MEM_FENCE);
  a[get_global_id(0)] = count;
}
