// expect: hang, a loop never ends
// range: 4x1 1x1
kernel void test(global int* a, global int* b, int n) {
  uint state = 1 + get_global_id(0), steps = 0;
  do {
    state = state * 75 % 65537;
    ++steps;
  } while (state != PICK(0, 1 + get_global_id(0))); /* FAULT */
  b[get_global_id(0)] = steps;
}
