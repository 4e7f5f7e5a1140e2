// Each work-item walks along its own row, so that neighbours are a row apart.
kernel void gemv(global const float* a, global const float* x, global float* y, int columns) {
  global const float* row = a + get_global_id(0) * columns;
  float sum = 0;
  for (int i = 0; i < columns; i++)
    sum += row[i] * x[i];
  y[get_global_id(0)] = sum;
}
