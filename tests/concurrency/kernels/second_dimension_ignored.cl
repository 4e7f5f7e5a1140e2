// expect: data-race, atomic function
// range: 32x2 16x1
kernel void test(global int* a, global int* b, int n) {
  a[get_global_id(0) + PICK(0, 32) * get_global_id(1)] += n; /* FAULT */
}
