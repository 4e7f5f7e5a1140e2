// A chain of dependent loads, with a branch that cannot be predicted.
kernel void lower_bound(global const uint* table, int size, global const uint* keys, global uint* positions) {
  uint key = keys[get_global_id(0)];
  int low = 0, high = size;
  while (low < high) {
    int middle = (low + high) / 2;
    if (table[middle] < key)
      low = middle + 1;
    else
      high = middle;
  }
  positions[get_global_id(0)] = low;
}
