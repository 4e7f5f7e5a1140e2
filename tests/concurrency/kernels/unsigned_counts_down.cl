// expect: hang, its condition always holds
kernel void test(global int* a, global int* b, int n) {
  int sum = 0;
  for (PICK(uint, int) i = n; i >= 0; --i) /* FAULT */
    sum += a[i % n];
  b[get_global_id(0)] = sum;
}
