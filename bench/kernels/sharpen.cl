// uchar4 pixels, clamped coordinates and saturating conversions.
int4 pixel(global const uchar4* frame, int x, int y, int width, int height) {
  return convert_int4(frame[clamp(y, 0, height - 1) * width + clamp(x, 0, width - 1)]);
}

kernel void sharpen(global const uchar4* in, global uchar4* out, int width, int height) {
  int x = get_global_id(0), y = get_global_id(1);
  int4 centre = pixel(in, x, y, width, height);
  int4 around = pixel(in, x - 1, y, width, height) + pixel(in, x + 1, y, width, height) +
                pixel(in, x, y - 1, width, height) + pixel(in, x, y + 1, width, height);
  uchar4 result = convert_uchar4_sat((8 * centre - around) >> 2);
  result.w = centre.w;
  out[y * width + x] = result;
}
