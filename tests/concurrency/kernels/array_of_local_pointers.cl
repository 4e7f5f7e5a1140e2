// expect: data-race, local memory
kernel void test(global int* a, global int* b, int n) {
  local int first[64], second[64];
  local int* halves[2] = {first, second};
  int id = get_local_id(0), from = 0;
  first[id] = id;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int step = 1; step < n; step *= 2, from = 1 - from) {
    halves[1 - from][id] = halves[from][id] + (id >= step ? halves[from][id - step] : 0); /* FAULT */
    PICK(, barrier(CLK_LOCAL_MEM_FENCE));
  }
}
