// expect: data-race, write the same place
// range: 48x32 16x8
// n: 40
kernel void test(global int* a, global int* b, int n) {
  int x = get_global_id(0), y = get_global_id(1);
  if (PICK(y < 32, x < n)) a[y * n + x] = x; /* FAULT */
}
