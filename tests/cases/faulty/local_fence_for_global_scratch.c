/* Reversing each block gives stale values on some devices. The scratch space is in global memory,
 * but the barrier between writing and reading it fences only local memory.
 * expect: data-race */
#include "case.h"

enum { N = 64, GROUP = 16 };

int main(void) {
  Env env = open_env();
  int in[N], scratch[N] = {0}, out[N];
  for (int i = 0; i < N; i++)
    in[i] = i + 1;
  cl_mem in_mem = make_buffer(&env, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof in, in);
  cl_mem scratch_mem = make_buffer(&env, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, sizeof scratch, scratch);
  cl_mem out_mem = make_buffer(&env, CL_MEM_WRITE_ONLY, sizeof out, NULL);
  cl_kernel reverse_blocks = build_kernel(&env, "reverse_blocks", "");
  CHECK(clSetKernelArg(reverse_blocks, 0, sizeof in_mem, &in_mem));
  CHECK(clSetKernelArg(reverse_blocks, 1, sizeof scratch_mem, &scratch_mem));
  CHECK(clSetKernelArg(reverse_blocks, 2, sizeof out_mem, &out_mem));

  size_t global = N, local = GROUP;
  CHECK(clEnqueueNDRangeKernel(env.queue, reverse_blocks, 1, NULL, &global, &local, 0, NULL, NULL));
  CHECK(clEnqueueReadBuffer(env.queue, out_mem, CL_TRUE, 0, sizeof out, out, 0, NULL, NULL));

  size_t wrong = 0;
  for (int i = 0; i < N; i++)
    wrong += out[i] != 3 * in[i / GROUP * GROUP + GROUP - 1 - i % GROUP];
  return outcome(wrong, N);
}
