/* A group of eight finds the index of the smallest of 1024 integers, printing each comparison. Its
 * result is safe: the halves of each step are disjoint, and the final stores, though unordered, all
 * write the same value.
 * expect: none */
#include "case.h"

enum { N = 1024, GROUP = 8 };

int main(void) {
  Env env = open_env();
  int in[N], out[1], smallest = 0;
  for (int i = 0; i < N; i++)
    in[i] = (i * 389 + 517) % 1031;
  for (int i = 0; i < N; i++)
    if (in[i] < in[smallest])
      smallest = i;
  cl_mem in_mem = make_buffer(&env, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof in, in);
  cl_mem out_mem = make_buffer(&env, CL_MEM_WRITE_ONLY, sizeof out, NULL);
  cl_kernel argmin = build_kernel(&env, "argmin", "");
  CHECK(clSetKernelArg(argmin, 0, sizeof in_mem, &in_mem));
  CHECK(clSetKernelArg(argmin, 1, sizeof out_mem, &out_mem));

  size_t global = GROUP, local = GROUP;
  CHECK(clEnqueueNDRangeKernel(env.queue, argmin, 1, NULL, &global, &local, 0, NULL, NULL));
  CHECK(clEnqueueReadBuffer(env.queue, out_mem, CL_TRUE, 0, sizeof out, out, 0, NULL, NULL));
  return outcome(out[0] != smallest, 1);
}
