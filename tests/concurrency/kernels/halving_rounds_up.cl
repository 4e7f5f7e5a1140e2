// expect: hang, a loop never ends
kernel void test(global int* a, global int* b, int n) {
  local int best[64];
  int i = get_local_id(0);
  best[i] = i;
  for (int left = n; left > PICK(0, 1); left = (left + 1) / 2) { // FAULT
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i < left / 2 && best[i] < best[i + (left + 1) / 2])
      best[i] = best[i + (left + 1) / 2];
  }
  a[get_global_id(0)] = best[i];
}
