// expect: data-race, write the same place
// range: 64x1 64x1
kernel void test(global int* a, global int* b, int n) {
  uint i = get_global_id(0), colour = (PICK(i << 24, i)) + n;
  a[colour & 0xffffff] = i; /* FAULT */
}
