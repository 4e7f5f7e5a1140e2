// expect: data-race, another reads
kernel void test(global int* a, global int* b, int n) {
  int i = get_global_id(0);
  b[i] = a[0]; /* FAULT */
  if (i == 0) a[PICK(0, 1)] = n; /* FAULT */
}
