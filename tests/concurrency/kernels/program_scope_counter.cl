// expect: data-race, global variable `total`
global int total;
kernel void test(global int* a, global int* b, int n) {
  PICK(total++, atomic_inc(&total)); /* FAULT */
}
