// Bilinear sampling of an image.
constant sampler_t bilinear = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

kernel void rotate_image(read_only image2d_t in, write_only image2d_t out, float cosine, float sine) {
  int2 pixel = (int2)(get_global_id(0), get_global_id(1));
  float2 centre = convert_float2(get_image_dim(in)) / 2;
  float2 offset = convert_float2(pixel) + 0.5f - centre;
  float2 source = centre + (float2)(cosine * offset.x - sine * offset.y, sine * offset.x + cosine * offset.y);
  write_imagef(out, pixel, read_imagef(in, bilinear, source));
}
