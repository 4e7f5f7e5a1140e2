/* Barriers sit after an early return and inside a loop, both controlled by data. The data differs
 * between groups but is the same for all work-items of one group.
 * expect: none */
#include "case.h"

enum { GROUP = 8, GROUPS = 4, N = GROUP * GROUPS };

int main(void) {
  Env env = open_env();
  int data[N], turns[GROUPS] = {2, 0, 5, 1};
  for (int i = 0; i < N; i++)
    data[i] = i;
  cl_mem data_mem = make_buffer(&env, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, sizeof data, data);
  cl_mem turns_mem = make_buffer(&env, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof turns, turns);
  cl_kernel turn_rings = build_kernel(&env, "turn_rings", "");
  CHECK(clSetKernelArg(turn_rings, 0, sizeof data_mem, &data_mem));
  CHECK(clSetKernelArg(turn_rings, 1, sizeof turns_mem, &turns_mem));

  size_t global = N, local = GROUP;
  CHECK(clEnqueueNDRangeKernel(env.queue, turn_rings, 1, NULL, &global, &local, 0, NULL, NULL));
  CHECK(clEnqueueReadBuffer(env.queue, data_mem, CL_TRUE, 0, sizeof data, data, 0, NULL, NULL));

  size_t wrong = 0;
  for (int i = 0; i < N; i++)
    wrong += data[i] != i / GROUP * GROUP + (i + turns[i / GROUP]) % GROUP;
  return outcome(wrong, N);
}
