/* A chaotic map built from sin and exp. Last-bit differences in the built-ins grow until, after
 * 200 steps, two correct devices agree on no digit. Only the first step and the range of the last
 * are guaranteed.
 * expect: none
 * driver: any latitude */
#include "case.h"

#include <math.h>

enum { N = 64 };

int main(void) {
  Env env = open_env();
  cl_float start[N], state[N];
  for (int i = 0; i < N; i++)
    start[i] = (i + 0.5f) / N;
  cl_mem start_mem = make_buffer(&env, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof start, start);
  cl_mem state_mem = make_buffer(&env, CL_MEM_WRITE_ONLY, sizeof state, NULL);
  cl_kernel kernel = build_kernel(&env, "iterate", "");
  CHECK(clSetKernelArg(kernel, 0, sizeof start_mem, &start_mem));
  CHECK(clSetKernelArg(kernel, 1, sizeof state_mem, &state_mem));

  size_t global = N, wrong = 0;
  cl_int steps = 1;
  CHECK(clSetKernelArg(kernel, 2, sizeof steps, &steps));
  CHECK(clEnqueueNDRangeKernel(env.queue, kernel, 1, NULL, &global, NULL, 0, NULL, NULL));
  CHECK(clEnqueueReadBuffer(env.queue, state_mem, CL_TRUE, 0, sizeof state, state, 0, NULL, NULL));
  for (int i = 0; i < N; i++)
    wrong += !(fabs(state[i] - sin(6 * exp(start[i]))) <= 2e-5);

  steps = 200;
  CHECK(clSetKernelArg(kernel, 2, sizeof steps, &steps));
  CHECK(clEnqueueNDRangeKernel(env.queue, kernel, 1, NULL, &global, NULL, 0, NULL, NULL));
  CHECK(clEnqueueReadBuffer(env.queue, state_mem, CL_TRUE, 0, sizeof state, state, 0, NULL, NULL));
  for (int i = 0; i < N; i++)
    wrong += !(fabs(state[i]) <= 1 + 1e-6);
  printf("orbits end at %f, %f, %f, ...\n", state[0], state[1], state[2]);
  return outcome(wrong, 2 * N);
}
