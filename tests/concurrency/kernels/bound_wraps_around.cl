// expect: hang, a loop never ends
// n: 0
kernel void test(global int* a, global int* b, int n) {
  uint count = n;
  for (uint i = 0; PICK(i <= count - 1, i < count); i += 1 + n) // FAULT
    a[get_global_id(0)] ^= i;
}
