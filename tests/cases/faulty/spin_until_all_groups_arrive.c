/* A home-made barrier for the whole range works for a few groups and hangs for many. The running
 * groups wait for groups that cannot start until one of them ends.
 * expect: hang */
#include "case.h"

enum { N = 1024, GROUP = 2 };

int main(void) {
  Env env = open_env();
  int in[N], counters[2] = {0}, out[N], total = 0;
  for (int i = 0; i < N; i++)
    in[i] = i % 9, total += in[i];
  cl_mem in_mem = make_buffer(&env, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof in, in);
  cl_mem counters_mem = make_buffer(&env, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, sizeof counters, counters);
  cl_mem out_mem = make_buffer(&env, CL_MEM_WRITE_ONLY, sizeof out, NULL);
  cl_kernel sum_of_others = build_kernel(&env, "sum_of_others", "");
  CHECK(clSetKernelArg(sum_of_others, 0, sizeof in_mem, &in_mem));
  CHECK(clSetKernelArg(sum_of_others, 1, sizeof counters_mem, &counters_mem));
  CHECK(clSetKernelArg(sum_of_others, 2, sizeof out_mem, &out_mem));

  size_t global = N, local = GROUP;
#ifdef FIXED
  cl_kernel add_up = build_kernel(&env, "add_up", "");
  CHECK(clSetKernelArg(add_up, 0, sizeof in_mem, &in_mem));
  CHECK(clSetKernelArg(add_up, 1, sizeof counters_mem, &counters_mem));
  CHECK(clEnqueueNDRangeKernel(env.queue, add_up, 1, NULL, &global, &local, 0, NULL, NULL));
#endif
  CHECK(clEnqueueNDRangeKernel(env.queue, sum_of_others, 1, NULL, &global, &local, 0, NULL, NULL));
  CHECK(clEnqueueReadBuffer(env.queue, out_mem, CL_TRUE, 0, sizeof out, out, 0, NULL, NULL));

  size_t wrong = 0;
  for (int i = 0; i < N; i++)
    wrong += out[i] != total - in[i];
  return outcome(wrong, N);
}
