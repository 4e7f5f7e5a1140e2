// expect: data-race, between lines
kernel void test(global int* a, global int* b, int n) {
  local int size;
  int id = get_local_id(0);
  if (PICK(id < 2, true)) size = n; /* FAULT */
  a[get_global_id(0)] = size; /* FAULT */
}
