// expect: data-race, different groups
kernel void test(global int* a, global int* b, int n) {
  local int tile[64];
  int i = get_global_id(0), id = get_local_id(0);
  tile[id] = a[i]; /* FAULT */
  barrier(CLK_LOCAL_MEM_FENCE);
  a[i ^ PICK(64, 63)] = tile[id] + i; /* FAULT */
}
