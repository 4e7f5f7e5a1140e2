kernel void argmin(global const float* values, global int* result) {
  local int index[8];
  int id = get_local_id(0);
  index[id] = id;
  for (int step = 4; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    int other = index[id + step];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < step && values[other] < values[index[id]])
      index[id] = other;
  }
  if (id == 0)
    *result = index[0];
}
