/* Two arrays are cut from one pool, and the first element of the second keeps changing. A kernel
 * writes one element past the first sub-buffer, which is still inside the pool.
 * expect: out-of-bounds */
#include "case.h"

enum { N = 256 };

int main(void) {
  Env env = open_env();
  int in[N], pool[2 * N], n = N;
  for (int i = 0; i < N; i++)
    in[i] = i + 1, pool[i] = 0, pool[N + i] = -1;
  cl_mem in_mem = make_buffer(&env, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof in, in);
  cl_mem pool_mem = make_buffer(&env, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, sizeof pool, pool);
  cl_mem parts[2];
  for (int i = 0; i < 2; i++) {
    cl_int status;
    cl_buffer_region region = {i * sizeof in, sizeof in};
    parts[i] = clCreateSubBuffer(pool_mem, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status);
    CHECK(status);
  }
  cl_kernel delay = build_kernel(&env, "delay", "");
  CHECK(clSetKernelArg(delay, 0, sizeof in_mem, &in_mem));
  CHECK(clSetKernelArg(delay, 1, sizeof parts[0], &parts[0]));
  CHECK(clSetKernelArg(delay, 2, sizeof n, &n));

  size_t global = N, local = 32;
  CHECK(clEnqueueNDRangeKernel(env.queue, delay, 1, NULL, &global, &local, 0, NULL, NULL));
  CHECK(clEnqueueReadBuffer(env.queue, pool_mem, CL_TRUE, 0, sizeof pool, pool, 0, NULL, NULL));

  size_t wrong = 0;
  for (int i = 0; i < N; i++)
    wrong += pool[i] != i || pool[N + i] != -1;
  return outcome(wrong, N);
}
