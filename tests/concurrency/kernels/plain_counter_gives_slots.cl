// expect: data-race, with an atomic function
kernel void test(global int* a, global int* b, int n) {
  int slot = PICK((*a)++, atomic_inc(a)); /* FAULT */
  b[slot] = get_global_id(0);
  b[slot + 1000] = get_local_id(0);
}
