// expect: data-race, image `b`
// options: -DIMAGE
// range: 32x32 8x8
kernel void test(global int* a, write_only image2d_t b, int n) {
  int x = get_global_id(0), y = get_global_id(1);
  write_imagei(b, (int2)(PICK(x / 2, x), y), (int4)(x)); /* FAULT */
}
