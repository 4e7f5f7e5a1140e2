// expect: data-race, also part of `a`
// options: -DALIASED
kernel void test(global int* a, global int* b, int n) {
  int i = get_global_id(0);
  int value = a[i + PICK(1, 0)]; /* FAULT */
  b[i] = value + 1; /* FAULT */
}
