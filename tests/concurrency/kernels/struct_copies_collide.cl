// expect: data-race, write the same place
typedef struct { int key, value, spare; } Entry;
kernel void test(global int* a, global int* b, int n) {
  int i = get_global_id(0);
  Entry entry = {i, n, 0};
  ((global Entry*)a)[PICK(i / 2, i ^ 1)] = entry; /* FAULT */
}
