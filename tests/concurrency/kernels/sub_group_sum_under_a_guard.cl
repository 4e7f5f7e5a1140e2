// expect: barrier-divergence, 8 of the sub-group's 16 work-items
// range: 96x1 48x1
kernel void test(global int* a, global int* b, int n) {
  int id = get_local_id(0);
  if (id < PICK(40, 32) || n == 0)
    b[get_global_id(0)] = sub_group_reduce_add(a[id]); /* FAULT */
  a[100 + get_global_id(0)] = sub_group_any(id == 47);
}
