// expect: data-race, another reads
kernel void test(global int* a, global int* b, int n) {
  int i = get_global_id(0);
  ((global char*)a)[4 * i + 3] = 1; /* FAULT */
  b[i] = ((global short*)a)[2 * i + PICK(3, 2)]; /* FAULT */
}
