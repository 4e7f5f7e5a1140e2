// expect: data-race, write the same place
kernel void test(global int* a, global int* b, int n) {
  int i = get_global_id(0);
  vstore4((int4)(i), 0, a + PICK(3, 4) * i); /* FAULT */
}
