// expect: hang, a loop never ends
kernel void test(global int* a, global int* b, int n) {
  int low = 0, high = n;
  while (low < high) { /* FAULT */
    int middle = (low + high) / 2;
    if (a[middle] + middle < (int)get_global_id(0))
      low = middle + PICK(0, 1);
    else
      high = middle;
  }
  b[get_global_id(0)] = low;
}
