constant sampler_t unguarded = CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
constant sampler_t clamping = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

kernel void image_write(write_only image2d_t target) {
  write_imagef(target, (int2)(ID % 8, ID / 8 + OR(1, 0)), 1); // FAULT: y is 8, but that dimension of `target` has 8
}

kernel void image_read_without_sampler(read_only image2d_t picture, global float4* out) {
  out[ID] = read_imagef(picture, (int2)(ID % 8 - OR(1, 0), 0)); // FAULT: x is -1
}

kernel void image_read_without_addressing(read_only image2d_t picture, global float4* out) {
  out[ID] = read_imagef(picture, OR(unguarded, clamping), (float2)(ID + 0.5f, 0)); // FAULT: x is 8.5
}

kernel void past_an_svm_block(global int* shared) {
  shared[ID - OR(0, 1)] = 1; // FAULT: write past the end of buffer `shared`
}

kernel void null_argument(global int* null, global int* out) {
  out[ID] = OR(true, null) ? null[ID] : 0; // FAULT: argument `null` was set to NULL
}

kernel void pointer_never_set(global int* out, int zero) {
  global int* target OR(, = out);
  if (zero)
    target = out + 1;
  target[ID] = 1; // FAULT: write through a null pointer
}

kernel void refused_zero_is_no_second_fault(global int* in, global int* out) {
  out[ID] = 100 / in[ID + OR(200, 1)]; // FAULT: read past the end of buffer `in`
}

kernel void refused_store_is_no_second_fault(global int* out, int zero) {
  int values[2];
  values[zero + OR(2, 0)] = 1; // FAULT: write past the end of private array `values`
  out[ID] = values[zero] ? ID : 2;
}
