/* A block copied into local memory holds old data on devices that really copy in the background.
 * The kernel reads it after a barrier, which does not wait for the copy.
 * expect: async-copy */
#include "case.h"

enum { N = 64, GROUP = 16 };

int main(void) {
  Env env = open_env();
  int in[N], out[N];
  for (int i = 0; i < N; i++)
    in[i] = 7 * i + 1;
  cl_mem in_mem = make_buffer(&env, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof in, in);
  cl_mem out_mem = make_buffer(&env, CL_MEM_WRITE_ONLY, sizeof out, NULL);
  cl_kernel rotate_blocks = build_kernel(&env, "rotate_blocks", "");
  CHECK(clSetKernelArg(rotate_blocks, 0, sizeof in_mem, &in_mem));
  CHECK(clSetKernelArg(rotate_blocks, 1, sizeof out_mem, &out_mem));

  size_t global = N, local = GROUP;
  CHECK(clEnqueueNDRangeKernel(env.queue, rotate_blocks, 1, NULL, &global, &local, 0, NULL, NULL));
  CHECK(clEnqueueReadBuffer(env.queue, out_mem, CL_TRUE, 0, sizeof out, out, 0, NULL, NULL));

  size_t wrong = 0;
  for (int i = 0; i < N; i++)
    wrong += out[i] != in[i / GROUP * GROUP + (i + 1) % GROUP];
  return outcome(wrong, N);
}
