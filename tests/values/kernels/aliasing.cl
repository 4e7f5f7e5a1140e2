kernel void in_place(global const int* OR(restrict, ) in, global int* same) {
  same[ID] = in[ID] + 1; // FAULT: `in` and `same` reach the same bytes
}

kernel void interleaved(global const int* restrict in, global int* restrict same) {
  same[2 * ID + OR(0, 1)] = in[2 * ID]; // FAULT: `in` and `same`
}

kernel void both_only_read(global int* restrict in, global int* restrict same, global int* restrict out) {
  out[ID] = in[ID] + same[ID];
}

kernel void one_image(read_only image2d_t picture, write_only image2d_t OR(same, target)) {
  int2 at = (int2)(ID % 8, ID / 8);
  write_imagef(OR(same, target), at, read_imagef(picture, at)); // FAULT: read as `picture` and written as `same`
}
