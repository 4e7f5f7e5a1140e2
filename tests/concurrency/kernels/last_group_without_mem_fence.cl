// expect: data-race, different groups
kernel void test(global int* a, global int* b, int n) {
  local int last;
  int i = get_global_id(0), id = get_local_id(0);
  b[i] = i; /* FAULT */
  PICK(, mem_fence(CLK_GLOBAL_MEM_FENCE));
  barrier(CLK_LOCAL_MEM_FENCE);
  if (id == 0) last = atomic_inc(a) == 3;
  barrier(PICK(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE, CLK_LOCAL_MEM_FENCE));
  if (last) a[1 + id] = b[id] + b[id + 64] + b[id + 128] + b[id + 192]; /* FAULT */
}
