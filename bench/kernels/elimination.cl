// One step of Gaussian elimination. The pivot's row and column are read while the rest is updated.
kernel void eliminate(global float* a, int n, int pivot) {
  int column = get_global_id(0), row = get_global_id(1);
  if (row > pivot && column > pivot)
    a[row * n + column] -= a[row * n + pivot] * a[pivot * n + column] / a[pivot * n + pivot];
}
