// expect: data-race, two work-items write
// range: 2x1 1x1
kernel void test(global int* a, global int* b, int n) {
  a[PICK(0, get_global_id(0))] = get_global_id(0) * 233; /* FAULT */
}
