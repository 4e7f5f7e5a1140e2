// expect: data-race, barrier(CLK_LOCAL_MEM_FENCE)
kernel void test(global int* a, global int* b, int n) {
  local int first[64], second[64];
  local int *from = first, *to = second;
  int id = get_local_id(0);
  from[id] = to[id] = id;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int step = 1; step < n; step *= 2) {
    int sum = from[id] + (id >= step ? from[id - step] : 0); /* FAULT */
    to[id] = sum; /* FAULT */
    PICK(, barrier(CLK_LOCAL_MEM_FENCE));
    local int* swap = from;
    from = to;
    to = swap;
  }
  a[get_global_id(0)] = from[id];
}
