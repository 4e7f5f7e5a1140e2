// expect: hang, contend for a lock
kernel void test(global int* a, global int* b, int n) {
#ifdef FIXED
  float rest = 1.0f;
  while ((rest = atomic_xchg((global float*)a, atomic_xchg((global float*)a, 0.0f) + rest)) != 0.0f) {}
#else
  while (atomic_xchg(a, 1) != 0) {} /* FAULT */
  atomic_inc(b);
  atomic_xchg(a, 0);
#endif
}
