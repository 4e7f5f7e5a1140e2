// expect: barrier-divergence, only part of a sub-group
kernel void test(global int* a, global int* b, int n) {
  int id = get_local_id(0);
  b[get_global_id(0)] = sub_group_broadcast(id, PICK(id % 2, get_sub_group_id())); /* FAULT */
}
