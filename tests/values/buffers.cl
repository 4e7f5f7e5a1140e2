kernel void copy(global const int* in, global int* out) { out[get_global_id(0)] = in[get_global_id(0)]; }

kernel void decide(global const int* in, global int* out) {
  if (in[get_global_id(0)] > 0) /* FAULT */
    out[get_global_id(0)] = 1;
}
