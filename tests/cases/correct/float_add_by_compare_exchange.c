/* Floats are added atomically with a compare-and-exchange loop. Every access is atomic, and a retry
 * means that another work-item made progress, so nothing races and nothing waits.
 * expect: none */
#include "case.h"

enum { N = 128, BINS = 4 };

int main(void) {
  Env env = open_env();
  float in[N], sums[BINS] = {0}, wanted[BINS] = {0};
  for (int i = 0; i < N; i++)
    in[i] = 0.25f * i, wanted[i % BINS] += in[i];
  cl_mem in_mem = make_buffer(&env, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof in, in);
  cl_mem sums_mem = make_buffer(&env, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, sizeof sums, sums);
  cl_kernel scatter_add = build_kernel(&env, "scatter_add", "");
  CHECK(clSetKernelArg(scatter_add, 0, sizeof in_mem, &in_mem));
  CHECK(clSetKernelArg(scatter_add, 1, sizeof sums_mem, &sums_mem));

  size_t global = N, local = 16;
  CHECK(clEnqueueNDRangeKernel(env.queue, scatter_add, 1, NULL, &global, &local, 0, NULL, NULL));
  CHECK(clEnqueueReadBuffer(env.queue, sums_mem, CL_TRUE, 0, sizeof sums, sums, 0, NULL, NULL));

  size_t wrong = 0;
  for (int i = 0; i < BINS; i++)
    wrong += sums[i] != wanted[i];
  return outcome(wrong, BINS);
}
