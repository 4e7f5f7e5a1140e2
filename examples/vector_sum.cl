kernel void add(global int* sum, global const int* addend) {
  sum[get_global_id(0)] += addend[get_global_id(0)];
}
