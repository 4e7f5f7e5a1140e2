// expect: data-race, two work-items write
// n: 1 4 64
kernel void test(global int* a, global int* b, int n) {
  uint pair = get_global_id(0);
  uint low = 2 * pair - (pair & (n - 1));
  a[low] += 1; /* FAULT */
  a[low + n + PICK(1, 0)] += 1; /* FAULT */
}
