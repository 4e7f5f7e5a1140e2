#define AT (int2)(ID % 8, ID / 8)

constant sampler_t nearest = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
constant sampler_t linear = CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;
constant sampler_t repeating = CLK_ADDRESS_REPEAT | CLK_FILTER_NEAREST;
constant sampler_t tiling = CLK_ADDRESS_REPEAT | CLK_FILTER_NEAREST | CLK_NORMALIZED_COORDS_TRUE;

kernel void signed_read(read_only image2d_t counts, global int* out) {
  out[ID] = OR(read_imagei, read_imageui)(counts, AT).x; // FAULT: CL_UNSIGNED_INT8
}

kernel void integer_write(write_only image2d_t target) {
  OR(write_imageui, write_imagef)(target, AT, 1); // FAULT: `write_imageui` is undefined for the format of image `target`
}

kernel void filtered_integers(read_only image2d_t counts, global int* out) {
  out[ID] = read_imageui(counts, OR(linear, nearest), convert_float2(AT)).x; // FAULT: integers cannot be filtered
}

kernel void integer_coordinates(read_only image2d_t picture, global float4* out) {
  out[ID] = read_imagef(picture, OR(tiling, nearest), AT); // FAULT: the coordinates are integers
}

kernel void repeat_in_pixels(read_only image2d_t picture, global float4* out) {
  out[ID] = read_imagef(picture, OR(repeating, tiling), convert_float2(AT)); // FAULT: not normalised
}
