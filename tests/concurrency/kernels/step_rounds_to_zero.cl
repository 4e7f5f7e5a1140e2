// expect: hang, a loop never ends
// n: 0 50
kernel void test(global int* a, global int* b, int n) {
  for (int i = 0; i < n; i += PICK(n, n + 63) / get_local_size(0)) // FAULT
    a[get_global_id(0)] ^= i;
}
