// Graph traversal from node 0, a level at a time: ragged loops, gathers and atomics.
kernel void begin(global int* levels, global int* frontier) {
  int node = get_global_id(0);
  levels[node] = node == 0 ? 0 : -1;
  if (node == 0)
    frontier[0] = 0;
}

kernel void expand(global const int* firstEdge, global const int* targets, global int* levels,
                   global const int* frontier, int size, global int* next, global int* nextSize, int level) {
  if (get_global_id(0) >= size)
    return;
  int node = frontier[get_global_id(0)];
  for (int edge = firstEdge[node]; edge < firstEdge[node + 1]; edge++) {
    int target = targets[edge];
    if (atomic_cmpxchg(&levels[target], -1, level) == -1)
      next[atomic_inc(nextSize)] = target;
  }
}
