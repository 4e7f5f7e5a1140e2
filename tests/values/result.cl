kernel void rotate(global int* out) {
  local int tile[9];
  int id = get_local_id(0);
  tile[id + 1] = id;
  barrier(CLK_LOCAL_MEM_FENCE);
  int value = tile[7 - id];
  out[id] = 2 * value; /* FAULT */
}
