kernel void copy(global const int* in, global int* out) { out[get_global_id(0)] = in[get_global_id(0)]; }

kernel void decide(global const int* in, global int* out) {
  if (in[get_global_id(0)] > 0) /* FAULT */
    out[get_global_id(0)] = 1;
}

/* `in` holds zeros, which no proof can know. */
kernel void scatter(global const int* in, global int* out) {
  out[get_global_size(0) - 1 - get_global_id(0) + in[0]] = in[get_global_id(0)];
}

kernel void scatter_unset(global const int* in, global int* out) { out[get_global_id(0) + in[0]] = in[get_global_id(0)]; }

kernel void scatter_bytes(global const int* in, global char* out) {
  for (int i = 0; i < 4; ++i)
    out[4 * get_global_id(0) + i + in[0]] = 0;
}

kernel void scatter_odd(global const int* in, global int* out) {
  if (get_global_id(0) % 2)
    out[get_global_id(0) + in[0]] = 0;
}

kernel void copy_even(global const int* in, global int* out) {
  if (get_global_id(0) % 2 == 0)
    out[get_global_id(0)] = in[get_global_id(0)];
}
