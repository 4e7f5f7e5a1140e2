// expect: data-race, different groups
kernel void test(global int* a, global int* b, int n) {
  int i = get_global_id(0);
  a[i] = i; /* FAULT */
  barrier(CLK_GLOBAL_MEM_FENCE);
  b[i] = a[i ^ 1];
  barrier(CLK_GLOBAL_MEM_FENCE);
  if (i == 255) b[i] += a[PICK(3, 200)]; /* FAULT */
}
