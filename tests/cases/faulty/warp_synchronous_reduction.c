/* A sum is right on one vendor's GPUs and too small elsewhere. Its last steps use a volatile
 * pointer instead of barriers, assuming that 32 work-items run in lock-step.
 * expect: data-race */
#include "case.h"

enum { GROUP = 128, GROUPS = 2, N = GROUP * GROUPS };

int main(void) {
  Env env = open_env();
  int in[N], sums[GROUPS], wanted[GROUPS] = {0};
  for (int i = 0; i < N; i++)
    in[i] = i % 13 + 1, wanted[i / GROUP] += in[i];
  cl_mem in_mem = make_buffer(&env, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof in, in);
  cl_mem sums_mem = make_buffer(&env, CL_MEM_WRITE_ONLY, sizeof sums, NULL);
  cl_kernel sum_groups = build_kernel(&env, "sum_groups", "");
  CHECK(clSetKernelArg(sum_groups, 0, sizeof in_mem, &in_mem));
  CHECK(clSetKernelArg(sum_groups, 1, sizeof sums_mem, &sums_mem));

  size_t global = N, local = GROUP;
  CHECK(clEnqueueNDRangeKernel(env.queue, sum_groups, 1, NULL, &global, &local, 0, NULL, NULL));
  CHECK(clEnqueueReadBuffer(env.queue, sums_mem, CL_TRUE, 0, sizeof sums, sums, 0, NULL, NULL));

  size_t wrong = 0;
  for (int i = 0; i < GROUPS; i++)
    wrong += sums[i] != wanted[i];
  return outcome(wrong, GROUPS);
}
