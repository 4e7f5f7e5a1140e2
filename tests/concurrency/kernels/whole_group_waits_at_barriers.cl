// expect: hang, the launch was ended
kernel void test(global int* a, global int* b, int n) {
  local int arrived;
  if (get_local_id(0) == 0) atomic_inc(a);
  do {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) arrived = atomic_add(a, 0); /* FAULT */
    barrier(CLK_LOCAL_MEM_FENCE);
  } while (arrived < PICK(4, 1));
}
