/* Swapping pairs of elements fails for some lengths. The loop starts at the work-item's own index,
 * so only part of the group makes the last trip and reaches its barriers.
 * expect: barrier-divergence */
#include "case.h"

enum { N = 40, GROUP = 16 };

int main(void) {
  Env env = open_env();
  int in[N], out[N], n = N;
  for (int i = 0; i < N; i++)
    in[i] = 5 * i + 1;
  cl_mem in_mem = make_buffer(&env, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof in, in);
  cl_mem out_mem = make_buffer(&env, CL_MEM_WRITE_ONLY, sizeof out, NULL);
  cl_kernel swap_pairs = build_kernel(&env, "swap_pairs", "");
  CHECK(clSetKernelArg(swap_pairs, 0, sizeof in_mem, &in_mem));
  CHECK(clSetKernelArg(swap_pairs, 1, sizeof out_mem, &out_mem));
  CHECK(clSetKernelArg(swap_pairs, 2, sizeof n, &n));

  size_t global = GROUP, local = GROUP;
  CHECK(clEnqueueNDRangeKernel(env.queue, swap_pairs, 1, NULL, &global, &local, 0, NULL, NULL));
  CHECK(clEnqueueReadBuffer(env.queue, out_mem, CL_TRUE, 0, sizeof out, out, 0, NULL, NULL));

  size_t wrong = 0;
  for (int i = 0; i < N; i++)
    wrong += out[i] != in[i ^ 1];
  return outcome(wrong, N);
}
