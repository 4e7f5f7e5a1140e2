// expect: hang, the launch was ended
// range: 1x1 1x1
// n: 3000000
kernel void test(global int* a, global int* b, int n) {
  for (int steps = 0; atomic_or(a, 0) == 0; steps += PICK(0, a[1] + 1)) /* FAULT */
    if (steps == n) atomic_xchg(a, 1);
}
