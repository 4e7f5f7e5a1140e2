// expect: data-race, a release and an acquire
kernel void test(global int* a, global int* b, int n) {
  global atomic_int* ready = (global atomic_int*)a;
  if (get_global_id(0) == 0) {
    PICK(atomic_store(ready, 1), );
    b[0] = n; /* FAULT */
    PICK(, atomic_store(ready, 1));
  } else if (get_global_id(0) == 192 && atomic_load(ready) != 0) {
    b[1] = b[0]; /* FAULT */
  }
}
