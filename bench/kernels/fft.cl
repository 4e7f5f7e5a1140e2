// One stage of a Stockham transform, which joins pairs of transforms of length `span`.
kernel void radix2_stage(global const float2* in, global float2* out, int span) {
  int i = get_global_id(0);
  int k = i & (span - 1);
  float cosine, sine = sincos(-M_PI_F * k / span, &cosine);
  float2 even = in[i], odd = in[i + get_global_size(0)];
  odd = (float2)(odd.x * cosine - odd.y * sine, odd.x * sine + odd.y * cosine);
  out[2 * i - k] = even + odd;
  out[2 * i - k + span] = even - odd;
}
