// expect: hang, contend for a lock
kernel void test(global int* a, global int* b, int n) {
  global atomic_int* lock = (global atomic_int*)a;
  for (bool done = PICK(false, get_local_id(0) != 0); !done;) {
    int expected = 0;
    if (atomic_compare_exchange_strong(lock, &expected, 1)) { /* FAULT */
      *b += 1;
      atomic_store(lock, 0);
      done = true;
    }
  }
}
