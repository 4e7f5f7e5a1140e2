// exp and pow over a range of prime size, with no local size given.
kernel void tone_curve(global const float* radiance, global float* encoded, float exposure) {
  size_t i = get_global_id(0);
  float linear = 1 - exp(-exposure * radiance[i]);
  encoded[i] = linear < 0.0031308f ? 12.92f * linear : 1.055f * pow(linear, 1 / 2.4f) - 0.055f;
}
