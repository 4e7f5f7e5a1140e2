// expect: data-race, a stored pointer leads to
// range: 64x1 64x1
typedef struct Node { global struct Node* next; int rank; } Node;
kernel void test(global int* a, global int* b, int n) {
  global Node* node = (global Node*)a + get_global_id(0);
  *node = (Node){(global Node*)a + (get_global_id(0) + 1) % n, 1};
  barrier(CLK_GLOBAL_MEM_FENCE);
  int further = node->next->rank; /* FAULT */
  PICK(, barrier(CLK_GLOBAL_MEM_FENCE));
  node->rank += further; /* FAULT */
}
