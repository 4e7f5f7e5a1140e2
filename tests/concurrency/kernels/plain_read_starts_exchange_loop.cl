// expect: data-race, atomically
kernel void test(global int* a, global int* b, int n) {
  union { int bits; float value; } seen, next;
  do {
    seen.bits = *(volatile global int*)a;
    next.value = seen.value + 1.0f;
  } while (atomic_cmpxchg(a, seen.bits, next.bits) != seen.bits); /* FAULT */
  b[get_global_id(0)] = a[PICK(0, 1)]; /* FAULT */
}
