// expect: data-race, different groups
kernel void test(global int* a, global int* b, int n) {
  int i = get_global_id(0);
  if (i == 5) a[7] = 1; /* FAULT */
  if (i == 200) b[0] = a[PICK(7, 8)]; /* FAULT */
}
