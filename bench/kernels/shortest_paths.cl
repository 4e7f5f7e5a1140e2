// One step of Floyd and Warshall's algorithm. Only the data keeps it from writing the row and column that it reads.
kernel void relax(global int* distances, int n, int via) {
  int to = get_global_id(0), from = get_global_id(1);
  int detour = distances[from * n + via] + distances[via * n + to];
  if (detour < distances[from * n + to])
    distances[from * n + to] = detour;
}
