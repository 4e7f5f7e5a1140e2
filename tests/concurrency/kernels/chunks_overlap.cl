// expect: data-race, write the same place
kernel void test(global int* a, global int* b, int n) {
  int i = get_global_id(0);
  for (int j = 0; j < n + PICK(1, 0); ++j)
    a[i * n + j] = j; /* FAULT */
}
