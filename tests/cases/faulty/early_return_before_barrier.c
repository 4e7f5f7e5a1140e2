/* The kernel hangs or gives garbage unless the length is a multiple of the group size. The spare
 * work-items of the last group return before a barrier that the others wait at.
 * expect: barrier-divergence */
#include "case.h"

enum { N = 50, GROUP = 16, ROUNDED = (N + GROUP - 1) / GROUP * GROUP };

int main(void) {
  Env env = open_env();
  int in[N], out[N], n = N;
  for (int i = 0; i < N; i++)
    in[i] = i * i;
  cl_mem in_mem = make_buffer(&env, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof in, in);
  cl_mem out_mem = make_buffer(&env, CL_MEM_WRITE_ONLY, sizeof out, NULL);
  cl_kernel delta_encode = build_kernel(&env, "delta_encode", "");
  CHECK(clSetKernelArg(delta_encode, 0, sizeof in_mem, &in_mem));
  CHECK(clSetKernelArg(delta_encode, 1, sizeof out_mem, &out_mem));
  CHECK(clSetKernelArg(delta_encode, 2, sizeof n, &n));

  size_t global = ROUNDED, local = GROUP;
  CHECK(clEnqueueNDRangeKernel(env.queue, delta_encode, 1, NULL, &global, &local, 0, NULL, NULL));
  CHECK(clEnqueueReadBuffer(env.queue, out_mem, CL_TRUE, 0, sizeof out, out, 0, NULL, NULL));

  size_t wrong = 0;
  for (int i = 0; i < N; i++)
    wrong += out[i] != in[i] - (i % GROUP ? in[i - 1] : 0);
  return outcome(wrong, N);
}
