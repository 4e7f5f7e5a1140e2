kernel void prefix_sum(global int* values, int count) {
  int id = get_local_id(0);
  if (id >= count)
    return;
  for (int step = 1; step < count; step *= 2) {
    int earlier = id >= step ? values[id - step] : 0;
    barrier(CLK_GLOBAL_MEM_FENCE);
    values[id] += earlier;
    barrier(CLK_GLOBAL_MEM_FENCE);
  }
}
