// expect: data-race, write the same place
kernel void test(global int* a, global int* b, int n) {
  int i = get_global_id(0);
  if (i % 3 == 0) *a = PICK(i == 99, 1); /* FAULT */
}
