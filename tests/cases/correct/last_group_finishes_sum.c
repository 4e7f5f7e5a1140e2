/* Each group stores a partial sum and takes a ticket, and the group with the last ticket adds them
 * up. The ticket's acquire-release order at device scope makes the plain accesses safe.
 * expect: none */
#include "case.h"

enum { GROUP = 16, GROUPS = 8, N = GROUP * GROUPS };

int main(void) {
  Env env = open_env();
  int in[N], tickets[1] = {0}, total[1], wanted = 0;
  for (int i = 0; i < N; i++)
    in[i] = i % 11, wanted += in[i];
  cl_mem in_mem = make_buffer(&env, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof in, in);
  cl_mem partials_mem = make_buffer(&env, CL_MEM_READ_WRITE, GROUPS * sizeof(int), NULL);
  cl_mem tickets_mem = make_buffer(&env, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, sizeof tickets, tickets);
  cl_mem total_mem = make_buffer(&env, CL_MEM_WRITE_ONLY, sizeof total, NULL);
  cl_kernel add_up = build_kernel(&env, "add_up", "-cl-std=CL3.0");
  CHECK(clSetKernelArg(add_up, 0, sizeof in_mem, &in_mem));
  CHECK(clSetKernelArg(add_up, 1, sizeof partials_mem, &partials_mem));
  CHECK(clSetKernelArg(add_up, 2, sizeof tickets_mem, &tickets_mem));
  CHECK(clSetKernelArg(add_up, 3, sizeof total_mem, &total_mem));

  size_t global = N, local = GROUP;
  CHECK(clEnqueueNDRangeKernel(env.queue, add_up, 1, NULL, &global, &local, 0, NULL, NULL));
  CHECK(clEnqueueReadBuffer(env.queue, total_mem, CL_TRUE, 0, sizeof total, total, 0, NULL, NULL));
  return outcome(total[0] != wanted, 1);
}
