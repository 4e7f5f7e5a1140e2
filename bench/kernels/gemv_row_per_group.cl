// A work-group strides along a row, and sums in local memory.
kernel void gemv(global const float* a, global const float* x, global float* y, int columns) {
  local float sums[64];
  uint row = get_group_id(0), id = get_local_id(0);
  float sum = 0;
  for (uint i = id; i < columns; i += get_local_size(0))
    sum += a[row * columns + i] * x[i];
  sums[id] = sum;
  for (uint step = get_local_size(0) / 2; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < step)
      sums[id] += sums[id + step];
  }
  if (id == 0)
    y[row] = sums[0];
}
