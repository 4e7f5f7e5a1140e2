// expect: hang, the launch was ended
kernel void test(global int* a, global int* b, int n) {
  while (a[0] == PICK(0, 1)) {} /* FAULT */
  b[get_global_id(0)] = n;
}
