/* Work-items pass values round their own sub-group through local memory. A sub-group barrier is
 * enough, whatever the sub-group size, because no slot is shared between sub-groups.
 * expect: none */
#include "case.h"

enum { N = 64, GROUP = 32 };

int main(void) {
  Env env = open_env();
  int in[N], received[N], sender[N];
  for (int i = 0; i < N; i++)
    in[i] = 3 * i + 1;
  cl_mem in_mem = make_buffer(&env, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof in, in);
  cl_mem received_mem = make_buffer(&env, CL_MEM_WRITE_ONLY, sizeof received, NULL);
  cl_mem sender_mem = make_buffer(&env, CL_MEM_WRITE_ONLY, sizeof sender, NULL);
  cl_kernel pass_round = build_kernel(&env, "pass_round", "-cl-std=CL3.0");
  CHECK(clSetKernelArg(pass_round, 0, sizeof in_mem, &in_mem));
  CHECK(clSetKernelArg(pass_round, 1, sizeof received_mem, &received_mem));
  CHECK(clSetKernelArg(pass_round, 2, sizeof sender_mem, &sender_mem));

  size_t global = N, local = GROUP;
  CHECK(clEnqueueNDRangeKernel(env.queue, pass_round, 1, NULL, &global, &local, 0, NULL, NULL));
  CHECK(clEnqueueReadBuffer(env.queue, received_mem, CL_TRUE, 0, sizeof received, received, 0, NULL, NULL));
  CHECK(clEnqueueReadBuffer(env.queue, sender_mem, CL_TRUE, 0, sizeof sender, sender, 0, NULL, NULL));

  size_t wrong = 0;
  int times_sent[N] = {0};
  for (int i = 0; i < N; i++)
    wrong += sender[i] < 0 || sender[i] >= N || times_sent[sender[i]]++ || received[i] != in[sender[i]];
  return outcome(wrong, N);
}
