// Each work-item walks down a column of a row-major table, twice.
kernel void column_variance(global const float* table, global float* variances, int rows, int columns) {
  int column = get_global_id(0);
  if (column >= columns)
    return;
  float mean = 0, squares = 0;
  for (int row = 0; row < rows; row++)
    mean += table[row * columns + column];
  mean /= rows;
  for (int row = 0; row < rows; row++) {
    float deviation = table[row * columns + column] - mean;
    squares += deviation * deviation;
  }
  variances[column] = squares / rows;
}
