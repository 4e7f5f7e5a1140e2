// expect: data-race, of group (3,0,0)
// range: 200x1 64x1
kernel void test(global int* a, global int* b, int n) {
  int i = get_global_id(0);
  a[PICK(i % 199, i)] = get_local_id(0); /* FAULT */
  barrier(CLK_LOCAL_MEM_FENCE);
  b[i] = a[PICK(300, i)];
}
