// Each work-group sorts its keys with a bitonic network in local memory.
kernel void sort(global const uint* keys, global uint* sorted, local uint* block) {
  uint id = get_local_id(0);
  block[id] = keys[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint run = 2; run <= get_local_size(0); run *= 2) {
    for (uint distance = run / 2; distance > 0; distance /= 2) {
      uint partner = id ^ distance;
      if (partner > id) {
        uint mine = block[id], theirs = block[partner];
        if ((mine > theirs) == ((id & run) == 0)) {
          block[id] = theirs;
          block[partner] = mine;
        }
      }
      barrier(CLK_LOCAL_MEM_FENCE);
    }
  }
  sorted[get_global_id(0)] = block[id];
}
