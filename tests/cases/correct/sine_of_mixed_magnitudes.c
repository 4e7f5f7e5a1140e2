/* The sine of a float4 whose lanes are tiny is far outside 4 ulp when one other lane of the same
 * vector is huge. Vectors without a huge lane are right.
 * expect: none
 * driver: pocl-3.1 wrong-result
 * driver: pocl-7.1 wrong-result */
#include "case.h"

#include <float.h>
#include <math.h>

enum { VECTORS = 16, N = 4 * VECTORS };

int main(void) {
  Env env = open_env();
  cl_float phase[N], wave[N];
  for (int i = 0; i < N; i++)
    phase[i] = (i + 1) * 1e-7f;
  phase[4 * 3 + 2] = 3e7f;
  phase[4 * 10] = 5e9f;
  cl_mem phase_mem = make_buffer(&env, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof phase, phase);
  cl_mem wave_mem = make_buffer(&env, CL_MEM_WRITE_ONLY, sizeof wave, NULL);
  cl_kernel kernel = build_kernel(&env, "oscillate", "");
  CHECK(clSetKernelArg(kernel, 0, sizeof phase_mem, &phase_mem));
  CHECK(clSetKernelArg(kernel, 1, sizeof wave_mem, &wave_mem));

  size_t global = VECTORS;
  CHECK(clEnqueueNDRangeKernel(env.queue, kernel, 1, NULL, &global, NULL, 0, NULL, NULL));
  CHECK(clEnqueueReadBuffer(env.queue, wave_mem, CL_TRUE, 0, sizeof wave, wave, 0, NULL, NULL));

  size_t wrong = 0;
  for (int i = 0; i < N; i++) {
    double want = sin(phase[i]);
    wrong += !(fabs(wave[i] - want) <= 4 * FLT_EPSILON * fabs(want)); /* at least the 4 ulp allowed */
  }
  return outcome(wrong, N);
}
