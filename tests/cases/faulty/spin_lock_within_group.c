/* A sum guarded by a spin lock finishes where work-items run one after another, and hangs where
 * they run in lock-step. There the holder cannot reach the unlock until its neighbours stop
 * spinning.
 * expect: hang */
#include "case.h"

enum { N = 64 };

int main(void) {
  Env env = open_env();
  int in[N], lock[1] = {0}, total[1] = {0}, wanted = 0;
  for (int i = 0; i < N; i++)
    in[i] = i + 1, wanted += in[i];
  cl_mem in_mem = make_buffer(&env, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof in, in);
  cl_mem lock_mem = make_buffer(&env, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, sizeof lock, lock);
  cl_mem total_mem = make_buffer(&env, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, sizeof total, total);
  cl_kernel add_up = build_kernel(&env, "add_up", "");
  CHECK(clSetKernelArg(add_up, 0, sizeof in_mem, &in_mem));
  CHECK(clSetKernelArg(add_up, 1, sizeof lock_mem, &lock_mem));
  CHECK(clSetKernelArg(add_up, 2, sizeof total_mem, &total_mem));

  size_t global = N, local = 32;
  CHECK(clEnqueueNDRangeKernel(env.queue, add_up, 1, NULL, &global, &local, 0, NULL, NULL));
  CHECK(clEnqueueReadBuffer(env.queue, total_mem, CL_TRUE, 0, sizeof total, total, 0, NULL, NULL));
  return outcome(total[0] != wanted, 1);
}
