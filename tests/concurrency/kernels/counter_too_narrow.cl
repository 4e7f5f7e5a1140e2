// expect: hang, a loop never ends
// n: 256
kernel void test(global int* a, global int* b, int n) {
  for (PICK(uchar, int) i = 0; i < n; i++) // FAULT
    a[get_global_id(0)] += b[i];
}
