/* A two-step filter is wrong where groups meet. It expects barrier(CLK_GLOBAL_MEM_FENCE) to wait
 * for the whole range, but a barrier only orders the work-items of one group.
 * expect: data-race */
#include "case.h"

enum { N = 64 };

int main(void) {
  Env env = open_env();
  int in[N], squares[N] = {0}, out[N];
  for (int i = 0; i < N; i++)
    in[i] = i + 1;
  cl_mem in_mem = make_buffer(&env, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof in, in);
  cl_mem squares_mem = make_buffer(&env, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, sizeof squares, squares);
  cl_mem out_mem = make_buffer(&env, CL_MEM_WRITE_ONLY, sizeof out, NULL);
  cl_kernel filter = build_kernel(&env, "filter", "");
  CHECK(clSetKernelArg(filter, 0, sizeof in_mem, &in_mem));
  CHECK(clSetKernelArg(filter, 1, sizeof squares_mem, &squares_mem));
  CHECK(clSetKernelArg(filter, 2, sizeof out_mem, &out_mem));

  size_t global = N, local = 16;
#ifdef FIXED
  cl_kernel square = build_kernel(&env, "square", "");
  CHECK(clSetKernelArg(square, 0, sizeof in_mem, &in_mem));
  CHECK(clSetKernelArg(square, 1, sizeof squares_mem, &squares_mem));
  CHECK(clEnqueueNDRangeKernel(env.queue, square, 1, NULL, &global, &local, 0, NULL, NULL));
#endif
  CHECK(clEnqueueNDRangeKernel(env.queue, filter, 1, NULL, &global, &local, 0, NULL, NULL));
  CHECK(clEnqueueReadBuffer(env.queue, out_mem, CL_TRUE, 0, sizeof out, out, 0, NULL, NULL));

  size_t wrong = 0;
  for (int i = 0; i < N; i++)
    wrong += out[i] != in[i] * in[i] + (i ? in[i - 1] * in[i - 1] : 0);
  return outcome(wrong, N);
}
