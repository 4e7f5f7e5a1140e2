/* The results are right but unrelated data changes. The range is rounded up to a multiple of the
 * group size, and the extra work-items write past the end of the buffer.
 * expect: out-of-bounds */
#include "case.h"

enum { N = 100, GROUP = 32, ROUNDED = (N + GROUP - 1) / GROUP * GROUP };

int main(void) {
  Env env = open_env();
  int ramp[N], n = N;
  cl_mem ramp_mem = make_buffer(&env, CL_MEM_WRITE_ONLY, sizeof ramp, NULL);
  cl_kernel make_ramp = build_kernel(&env, "make_ramp", "");
  CHECK(clSetKernelArg(make_ramp, 0, sizeof ramp_mem, &ramp_mem));
  CHECK(clSetKernelArg(make_ramp, 1, sizeof n, &n));

  size_t global = ROUNDED, local = GROUP;
  CHECK(clEnqueueNDRangeKernel(env.queue, make_ramp, 1, NULL, &global, &local, 0, NULL, NULL));
  CHECK(clEnqueueReadBuffer(env.queue, ramp_mem, CL_TRUE, 0, sizeof ramp, ramp, 0, NULL, NULL));

  size_t wrong = 0;
  for (int i = 0; i < N; i++)
    wrong += ramp[i] != N - i;
  return outcome(wrong, N);
}
