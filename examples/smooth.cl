kernel void smooth(global const float* in, global float* out, int count) {
  int i = get_global_id(0);
  float sum = 0;
  int taps = 0;
  for (int j = max(i - 1, 0); j < min(i + 1, count); j++) {
    sum += in[j];
    taps++;
  }
  out[i] = sum / taps;
}
