// expect: data-race, atomic function
// n: 1000
kernel void test(global int* a, global int* b, int n) {
  for (int i = get_global_id(0); i < n; i += PICK(get_local_size(0), get_global_size(0)))
    a[i] += 1; /* FAULT */
}
