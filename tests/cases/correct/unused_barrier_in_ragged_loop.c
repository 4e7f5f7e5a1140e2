/* Work-items loop a different number of times, and the loop holds a barrier behind a flag that is
 * off, so no work-item ever reaches it. Most of the prefix sums come out wrong.
 * expect: none
 * driver: pocl-3.1 wrong-result
 * driver: pocl-7.1 wrong-result
 * driver: rusticl-22.3 wrong-result */
#include "case.h"

enum { N = 64, GROUP = 16 };

int main(void) {
  Env env = open_env();
  cl_int in[N], out[N];
  cl_int in_step = 0;
  for (int i = 0; i < N; i++)
    in[i] = i * 7 % 23 + 1, out[i] = -1;
  cl_mem in_mem = make_buffer(&env, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof in, in);
  cl_mem out_mem = make_buffer(&env, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, sizeof out, out);
  cl_kernel kernel = build_kernel(&env, "prefix_sum", "");
  CHECK(clSetKernelArg(kernel, 0, sizeof in_mem, &in_mem));
  CHECK(clSetKernelArg(kernel, 1, sizeof out_mem, &out_mem));
  CHECK(clSetKernelArg(kernel, 2, sizeof in_step, &in_step));

  size_t global = N, local = GROUP;
  CHECK(clEnqueueNDRangeKernel(env.queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL));
  CHECK(clEnqueueReadBuffer(env.queue, out_mem, CL_TRUE, 0, sizeof out, out, 0, NULL, NULL));

  size_t wrong = 0;
  for (int i = 0, sum = 0; i < N; i++) {
    sum = (i % GROUP ? sum : 0) + in[i];
    wrong += out[i] != sum;
  }
  return outcome(wrong, N);
}
