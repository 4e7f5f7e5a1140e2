// expect: hang, a loop never ends
// n: 16777300
kernel void test(global int* a, global int* b, int n) {
  for (PICK(float, double) x = 16777000; x < n; x += 1) // FAULT
    a[get_global_id(0)] ^= 1;
}
