kernel void number(global int *out) { out[get_global_id(0)] = get_global_id(0); }
kernel void increment(global int *values) { values[get_global_id(0)]++; }
kernel void increment_slowly(global int *values) { atomic_inc(&values[get_global_id(0)]); }

// `in` is not const, yet only read.
static int twice_of(global int *element) { return 2 * *element; }
kernel void twice(global int *in, global int *out) { out[get_global_id(0)] = twice_of(in + get_global_id(0)); }

kernel void number_from(global int *out, int first, int end) {
  int i = get_global_id(0);
  if (i >= first && i < end) out[i] = i;
}
kernel void number_if_given(global int *out) {
  if (out) out[get_global_id(0)] = 1;
}
kernel void paint(write_only image2d_t image) {
  write_imagei(image, (int2)(get_global_id(0) % 4, get_global_id(0) / 4), 7);
}
kernel void sample(read_only image2d_t image, global int *out) {
  out[get_global_id(0)] = read_imagei(image, (int2)(get_global_id(0) % 4, get_global_id(0) / 4)).x;
}
kernel void sample_with(read_only image2d_t image, sampler_t sampler, global int *out, local int *scratch) {
  *out = *scratch = read_imagei(image, sampler, (int2)0).x;
}

typedef struct { char tag; double value; } Padded;
kernel void number_padded(global Padded *out) {
  out[get_global_id(0)].tag = 1;
  out[get_global_id(0)].value = 2;
}
kernel void sum_padded(global const Padded *in, global int *out) { out[get_global_id(0)] = in[get_global_id(0)].tag; }

kernel void scale(global float *values, float factor) { values[get_global_id(0)] *= factor; }
kernel void scale_by_double(global float *values, double factor) { values[get_global_id(0)] *= factor; }
kernel void truncate(global const double *in, global int *out) { out[get_global_id(0)] = in[get_global_id(0)]; }
kernel void add_long(global int *values, long step) { values[get_global_id(0)] += step; }

kernel void number_odds(global int *out) { if (get_global_id(0) % 2 == 1) out[get_global_id(0)] = 1; }
kernel void number_evens(global int *out) { if (get_global_id(0) % 2 == 0) out[get_global_id(0)] = 1; }
kernel void increment_strided(global int *values, int count) {
  for (int i = get_global_id(0); i < count; i += get_global_size(0)) values[i]++;
}
kernel void accumulate(global int *out) {
  out[get_global_id(0)] = 0;
  for (int i = 0; i < 3; i++) out[get_global_id(0)] += i;
}
