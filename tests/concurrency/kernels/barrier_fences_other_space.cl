// expect: data-race, flags lack CLK_LOCAL_MEM_FENCE
kernel void test(global int* a, global int* b, int n) {
  local int tile[64];
  int id = get_local_id(0);
  tile[id] = id; /* FAULT */
  barrier(PICK(CLK_GLOBAL_MEM_FENCE, CLK_LOCAL_MEM_FENCE));
  a[get_global_id(0)] = tile[63 - id]; /* FAULT */
}
