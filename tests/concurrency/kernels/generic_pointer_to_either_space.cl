// expect: data-race, local memory `tile`
void put(int* place, int value) { *place = value; } /* FAULT */
kernel void test(global int* a, global int* b, int n) {
  local int tile[64];
  int id = get_local_id(0), own = 0;
  put(id % 2 ? (int*)&own : (int*)&tile[PICK(id / 4, id / 2)], id);
  a[get_global_id(0)] = own;
}
